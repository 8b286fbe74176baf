//! Decides whether a pair of named types holds in no build.

use crate::query::LossReason;
use crate::query::context::QueryContext;
use crate::query::full_name::FullName;
use crate::types::{Doubt, TypeId, Types};

/// A name of a baseline that some build declares.
#[derive(Clone, Copy)]
pub(in crate::query) struct Existing<'a> {
    pub(super) name: FullName<'a>,
    /// The named type or the alias.
    pub(in crate::query) declared: TypeId,
    pub(in crate::query) pointer: bool,
}

impl Existing<'_> {
    fn denoted(self, types: &Types) -> Option<TypeId> {
        let decl = types.decl(self.declared).filter(|decl| decl.ty == self.declared)?;
        Some(decl.target.filter(|_| decl.params.is_empty()).unwrap_or(decl.ty))
    }

    fn form(self, types: &Types) -> Option<TypeId> {
        let ty = self.denoted(types)?;
        if self.pointer { types.pointer(ty).ok() } else { Some(ty) }
    }
}

impl QueryContext<'_> {
    /// Why the pair fails in the first build that has both sides, if it certainly fails in all.
    pub(super) fn loss_in_all_builds(
        &self,
        ty: Existing<'_>,
        interface: Existing<'_>,
    ) -> Option<LossReason> {
        let (snapshot, sides, mut first) = (self.snapshot, [ty.declared, interface.declared], None);
        for build in snapshot.builds().filter(|it| sides.iter().all(|&ty| it.has(snapshot, ty))) {
            let context = self.in_build(build);
            // That another module's older copy of the code still has the pair excuses no loss.
            let is_own = build.is_primary() || sides.iter().any(|&ty| build.owns(ty));
            if !is_own || first.is_some() && !sides.iter().any(|&ty| context.is_changed(ty)) {
                continue;
            }
            match context.loss_here(ty, interface) {
                Ok(reason) => first = first.or(Some(reason?)),
                Err(doubt) if context.matters(doubt) => {
                    context.certainly(Err(doubt));
                    return None;
                }
                Err(_) => {}
            }
        }
        // Version 1 baselines may have been written with every test file in one program.
        let holds = |types: &Types| {
            let pair = ty.form(types).zip(interface.denoted(types));
            pair.is_some_and(|(ty, interface)| types.satisfies(ty, interface) == Ok(Ok(true)))
        };
        first.filter(|_| !snapshot.with_all_tests().iter().any(holds))
    }

    fn loss_here(
        &self,
        left: Existing<'_>,
        right: Existing<'_>,
    ) -> Result<Option<LossReason>, Doubt> {
        let types = self.types;
        let denoted = |side: Existing<'_>| side.denoted(types).unwrap_or(side.declared);
        let interface = denoted(right);
        if let Some(generic) =
            [denoted(left), interface].into_iter().find(|&it| types.is_generic(it))
        {
            return Ok(Some(LossReason::Generic(self.spell(generic).into())));
        }
        let Some(ty) = left.form(types) else { return Ok(None) };
        let Ok(truth) = types.satisfies(ty, interface) else {
            return Ok(Some(LossReason::NotInterface(right.name.0.into())));
        };
        Ok((!truth?)
            .then(|| LossReason::Problems(self.problems(&self.subject(ty), interface).into())))
    }
}
