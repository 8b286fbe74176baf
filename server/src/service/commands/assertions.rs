//! `ASSERT` and `SWITCH`: what Go does at run time with a value of a given dynamic type.

use itab_core::types::TypeId;
use itab_core::value::{assert_type, switch_type};

use super::WorkClass;
use super::batch::RequestBatch;
use super::error::CommandError;
use crate::resp::Request;

impl RequestBatch<'_> {
    pub(super) fn assert(&mut self, request: &Request) -> Result<(), CommandError> {
        let declared = self.resolve(request.argument(1))?;
        let dynamic = self.resolve_or_nil(request.argument(2))?;
        let target = self.resolve(request.argument(3))?;
        self.with_reader(|_, reader, reply| {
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
        dynamic: &[u8],
        spellings: impl ExactSizeIterator<Item = &'r [u8]>,
    ) -> Result<Option<usize>, CommandError> {
        let dynamic = self.resolve_or_nil(dynamic)?;
        let mut cases = Vec::with_capacity(spellings.len());
        for spelling in spellings {
            cases.push(self.resolve_or_nil(spelling)?);
        }
        self.with_reader(|_, reader, _| Ok(switch_type(reader, dynamic, &cases)?))
    }

    fn resolve_or_nil(&mut self, spelling: &[u8]) -> Result<Option<TypeId>, CommandError> {
        (spelling != b"nil").then(|| self.resolve(spelling)).transpose()
    }
}
