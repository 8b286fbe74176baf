//! From a request's bytes to a type.

use itab_core::source::has_computed_length;
use itab_core::types::TypeId;

use super::WorkClass;
use super::batch::RequestBatch;
use super::error::CommandError;
use crate::service::counters::Count;
use crate::service::generation::Generation;

const MAX_PLAIN_NAME: usize = 256;

/// A short expression can have a huge name, which any error about it has to write out.
const MAX_INLINE_PARTS: usize = 256;

/// Stands among the refusals for a spelling that only a secondary build has.
const IN_OTHER_BUILD: &[u8] = b"";

impl RequestBatch<'_> {
    /// A spelling seen before costs one probe, with no lock and no parsing.
    #[inline(always)]
    pub(super) fn resolve(&mut self, spelling: &[u8]) -> Result<TypeId, CommandError> {
        match self.generation.names.get(spelling) {
            Some(&ty) => Ok(ty),
            None => self.resolve_new(spelling),
        }
    }

    #[cold]
    fn resolve_new(&mut self, spelling: &[u8]) -> Result<TypeId, CommandError> {
        let generation = &**self.generation;
        if let Some(&ty) = generation.computed_arrays.get(spelling) {
            return Ok(ty);
        }
        self.worked = true;
        if let Some(refusal) = generation.refusals.get(spelling) {
            return Err(match refusal {
                IN_OTHER_BUILD => CommandError::OtherBuild,
                _ => CommandError::reply(String::from_utf8_lossy(refusal)),
            });
        }
        if !is_plain(spelling) {
            self.require(WorkClass::Short)?;
        }
        if let Some(&ty) = generation.large_types.get(spelling) {
            return self.require(WorkClass::Short).map(|()| ty);
        }
        let text = as_text(spelling)?;
        // A save that keeps the table, and these memos, may still change a local type.
        let outlasts_saves = !text.contains('@');
        let ty = generation.snapshot.resolve_for_table(text).ok_or_else(|| self.refuse(text))?;
        let is_large = generation.snapshot.universe().part_count(ty) > MAX_INLINE_PARTS;
        if is_large {
            self.require(WorkClass::Short)?;
        }
        if self.class != WorkClass::Inline {
            // Whoever first uses an expression pays for all that is costly about it.
            generation.snapshot.universe().method_set(ty);
            let _ = generation.snapshot.universe().requirements(ty);
        }
        let memo = if is_large {
            &generation.large_types
        } else if !is_plain(spelling) && has_computed_length(text) {
            &generation.computed_arrays
        } else {
            &generation.names
        };
        if outlasts_saves {
            memo.insert(spelling, ty, 0);
        }
        self.counters.add(Count::NamesParsed, 1);
        Ok(ty)
    }

    /// Why the table cannot answer for `text`.
    fn refuse(&self, text: &str) -> CommandError {
        let Generation { snapshot, refusals, .. } = &**self.generation;
        let resolved = match self.require(WorkClass::Short) {
            Ok(()) => snapshot.resolve_together(&[text]),
            Err(too_slow) => return too_slow,
        };
        let Err(error) = resolved else {
            refusals.offer(text.as_bytes(), IN_OTHER_BUILD);
            return CommandError::OtherBuild;
        };
        let suggested = self.state.if_suggesting(|| snapshot.with_suggestions(error.clone()));
        let Some(suggested) = suggested else { return error.into() };
        let error = CommandError::from(suggested);
        if let CommandError::Reply(reply) = &error {
            refusals.offer(text.as_bytes(), reply.as_bytes());
        }
        error
    }

    /// Readies the work of a secondary build, which is never done inline. Gives each spelling as
    /// text, or the error of the first that no build has.
    pub(super) fn for_other_build<'s>(
        &mut self,
        spellings: impl IntoIterator<Item = &'s [u8]>,
    ) -> Result<Vec<&'s str>, CommandError> {
        self.require(WorkClass::Short)?;
        self.worked = true;
        let texts = spellings.into_iter().map(|spelling| match self.resolve(spelling) {
            Ok(_) | Err(CommandError::OtherBuild) => as_text(spelling),
            Err(error) => Err(error),
        });
        texts.collect()
    }
}

fn as_text(spelling: &[u8]) -> Result<&str, CommandError> {
    str::from_utf8(spelling).map_err(|_| CommandError::reply("ERR a type must be UTF-8"))
}

/// Whether it is a declared type or a pointer to one, which is cheap whatever the client sends.
fn is_plain(spelling: &[u8]) -> bool {
    let name = spelling.strip_prefix(b"*").unwrap_or(spelling);
    let in_name = |byte: &u8| byte.is_ascii_alphanumeric() || b"./_-~\"".contains(byte);
    name.len() <= MAX_PLAIN_NAME && name.iter().all(in_name)
}
