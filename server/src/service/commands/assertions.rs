//! `ASSERT` and `SWITCH`: what Go does at run time with a value of a given dynamic type.

use itab_core::types::TypeId;
use itab_core::value::{Error, assert_type, switch_type};

use super::Lane;
use super::turn::{Halt, Turn};
use crate::resp::Request;

impl Turn<'_> {
    pub(super) fn assert(&mut self, request: &Request) -> Result<(), Halt> {
        let declared = self.resolve(request.argument(1))?;
        let dynamic = self.resolve_or_nil(request.argument(2))?;
        let target = self.resolve(request.argument(3))?;
        self.with_reader(|_, reader, reply| {
            assert_type(reader, declared, dynamic, target)?;
            reply.encoded(b"+OK\r\n");
            Ok(())
        })
    }

    pub(super) fn switch(&mut self, request: &Request) -> Result<(), Halt> {
        self.require(Lane::for_size(request.len(), request.wire_length()))?;
        let dynamic = self.resolve_or_nil(request.argument(1))?;
        // The cases must all be in one generation, so no room can be made between them.
        let limit = self.state.options.max_memory.saturating_mul(2);
        let mut cases = Vec::with_capacity(request.len());
        for spelling in request.arguments(2) {
            cases.push(self.resolve_or_nil(spelling)?);
            if self.worked && self.lane != Lane::Inline && self.generation.bytes() > limit {
                return Err(Halt::error("ERR the cases together need more than --max-memory"));
            }
        }
        self.with_reader(|_, reader, reply| {
            reply.integer(switch_type(reader, dynamic, &cases)?.map_or(-1, |index| index as i64));
            Ok(())
        })
    }

    fn resolve_or_nil(&mut self, spelling: &[u8]) -> Result<Option<TypeId>, Halt> {
        (spelling != b"nil").then(|| self.resolve(spelling)).transpose()
    }
}

impl From<Error> for Halt {
    fn from(error: Error) -> Halt {
        let code = match error {
            Error::Panic(_) => "PANIC",
            Error::Unknown { .. } => "UNKNOWN",
            _ => "ERR",
        };
        Halt::error(format_args!("{code} {error}"))
    }
}
