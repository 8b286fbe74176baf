//! The same rules for a pair of a saved matrix, which says nothing of the methods that there were.

use super::reach::{BuildSite, Forms};
use crate::query::baseline::Existing;
use crate::query::context::QueryContext;
use crate::query::passing::methods_of;
use crate::query::{Loss, LossRule, Place, Reason};
use crate::types::{Origin, TypeId};
use crate::workspace::in_bodies::Coverage;

impl QueryContext<'_> {
    /// Fills in the rule that the loss of a pair breaks, if any. This build declares the type.
    /// `is_implemented` says whether the interface keeps any pair with a type of the user's own.
    pub(in crate::query) fn judge_saved(
        &self,
        loss: &mut Loss,
        [ty, interface]: [Existing<'_>; 2],
        is_implemented: bool,
    ) {
        let (snapshot, problems) = (self.snapshot, loss.reason.problems());
        let mut declarers =
            snapshot.builds().filter_map(|it| Some((it, it.named(interface.declared)?)));
        let Some((build, decl)) = declarers.next().filter(|_| !problems.is_empty()) else { return };
        let target = decl.target.unwrap_or(decl.ty);
        let form = if ty.pointer { Forms::Pointer } else { Forms::Value };
        let asserted_at = self.assertions_reached(self.open(ty.declared).ty, form, target);

        // A dependency's interface that no type implements any more has most likely grown.
        let has_grown = snapshot.origin(build, decl) == Origin::Dependency
            && !is_implemented
            && problems.iter().all(|it| it.reason == Reason::Missing)
            && problems.len() < methods_of(build.types(), &[target]).len();
        let is_api = self.build.owns(ty.declared)
            && self.is_public(ty.declared) == Some(true)
            && build.is_importable(decl);
        // A compiled program does not say what it asserts.
        let may_be_asserted = !asserted_at.is_empty() || snapshot.program().binary().is_some();
        loss.rule = match may_be_asserted {
            true => Some(LossRule::LostAssertion),
            false => (is_api && !has_grown).then_some(LossRule::LostImplementation),
        };
        (loss.asserted_at, loss.position) = (asserted_at, self.declared_at(ty.declared));
    }

    /// Where `form` of `ty` can be asked for `interface`.
    fn assertions_reached(&self, ty: TypeId, form: Forms, interface: TypeId) -> Vec<Place> {
        if !matches!(self.types.as_interface(ty), Ok(None)) {
            return Vec::new();
        }
        let sites = self.snapshot.builds().filter(|it| it.named(interface).is_some());
        let sites = sites.flat_map(|build| {
            let sites = self.snapshot.asserted(build, Coverage::Added).by_target.get(&interface);
            sites.into_iter().flatten().map(move |&site| BuildSite { build, site })
        });
        let reached = sites.filter(|&at| {
            let is_own = at.file().is_some_and(|file| file.origin == Origin::Own);
            let forms = self.operand_of(at).and_then(|it| self.forms(ty, &it).ok());
            (self.build.owns(ty) || is_own && at.takes_others_types())
                && forms.is_some_and(|it| it >= form)
                && !self.is_kept_from(at, ty, form)
        });
        reached.filter_map(|at| self.in_build(at.build).place(at.site.position)).collect()
    }
}
