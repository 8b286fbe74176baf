//! `ASSERT` and `SWITCH`: what Go does at run time with a value of a given dynamic type.

use itab_core::value::{assert_type, switch_type};

use super::WorkClass;
use super::batch::RequestBatch;
use super::error::CommandError;
use crate::resp::Request;

impl RequestBatch<'_> {
    pub(super) fn assert(&mut self, request: &Request) -> Result<(), CommandError> {
        let [declared, dynamic, target] = [1, 2, 3].map(|at| request.argument(at));
        let spellings = [Some(declared), unless_nil(dynamic), Some(target)];
        self.with_types(spellings.into_iter(), |_, reader, types, reply| {
            let &[Some(declared), dynamic, Some(target)] = types else {
                unreachable!("only the dynamic type may be nil")
            };
            assert_type(reader, declared, dynamic, target)?;
            reply.encoded(b"+OK\r\n");
            Ok(())
        })
    }

    pub(super) fn switch(&mut self, request: &Request) -> Result<(), CommandError> {
        self.require(WorkClass::for_size(request.len(), request.wire_length()))?;
        let index = match self.class {
            WorkClass::Inline => self.first_match(request.argument(1), request.arguments(2))?,
            _ => self.first_match_one_by_one(request)?,
        };
        self.reply().integer(index.map_or(-1, |index| index as i64));
        Ok(())
    }

    /// Copes with cases that together fill the memory.
    fn first_match_one_by_one(&mut self, request: &Request) -> Result<Option<usize>, CommandError> {
        let dynamic = request.argument(1);
        self.first_match(dynamic, [].into_iter())?;
        let mut outcome = Ok(None);
        for (index, case) in request.arguments(2).enumerate() {
            if self.is_cancelled() {
                return Err(CommandError::Cancelled);
            }
            // A bad case is an error even if it comes after the match.
            self.first_match(b"nil", [case].into_iter())?;
            if matches!(outcome, Ok(None)) {
                outcome =
                    self.first_match(dynamic, [case].into_iter()).map(|it| it.and(Some(index)));
            }
            if self.worked {
                self.make_room();
            }
        }
        outcome
    }

    fn first_match<'r>(
        &mut self,
        dynamic: &'r [u8],
        cases: impl Iterator<Item = &'r [u8]> + Clone,
    ) -> Result<Option<usize>, CommandError> {
        let spellings = [dynamic].into_iter().chain(cases).map(unless_nil);
        self.with_types(spellings, |_, reader, types, _| {
            Ok(switch_type(reader, types[0], &types[1..])?)
        })
    }
}

fn unless_nil(spelling: &[u8]) -> Option<&[u8]> {
    (spelling != b"nil").then_some(spelling)
}
