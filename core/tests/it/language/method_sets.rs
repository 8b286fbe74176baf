//! Receivers, promotion, ambiguity and unexported methods.

use expect_test::expect;

use super::transcript::check;

#[test]
fn pointer_receiver_excludes_the_value_type() {
    check(
        "
            package p
            type I interface{ M(); N() }
            type T int
            func (*T) M() {}
            func (T) N() {}
            func (T) _() {}
            func (T) _(int) {}
            type P *T
            type U T
        ",
        expect![[r#"
            p.T : p.I => no M
            *p.T : p.I => yes
            **p.T : p.I => no M
            methods p.T => N()
            methods p.P =>
            methods *p.U =>
            methods *p.I =>
            *p.I : any => yes
        "#]],
    );
}

#[test]
fn embedding_promotes_by_addressability() {
    check(
        "
            package p
            type T struct{}
            func (T) V() {}
            func (*T) P() {}
            type ByValue struct{ T }
            type ByPointer struct{ *T }
            type Deep struct{ *ByValue }
            type Redefined ByValue
            type Named struct{ T T }
            type Held struct{ error }
        ",
        expect![[r#"
            methods p.ByValue => V()
            methods *p.ByValue => P(); V()
            methods p.ByPointer => P(); V()
            methods p.Deep => P(); V()
            methods *p.Redefined => P(); V()
            methods *p.Named =>
            methods p.Held => Error() string
            methods *struct{ p.T } => P(); V()
        "#]],
    );
}

#[test]
fn the_shallowest_name_wins_and_a_tie_cancels() {
    check(
        r#"
            package p
            type A struct{}
            func (A) M() int { return 0 }
            type B struct{}
            func (B) M() string { return "" }
            type Far struct{ B }
            type Shallow struct{ A; Far }
            type Tie struct{ A; B }
            type Own struct{ A; B }
            func (Own) M() bool { return true }
            type TieHides struct{ Tie; Deeper }
            type Deeper struct{ Far }
        "#,
        expect![[r#"
            methods p.Shallow => M() int
            methods p.Tie =>
            methods p.Own => M() bool
            methods p.TieHides =>
        "#]],
    );
}

#[test]
fn one_type_reached_twice_at_one_depth_is_ambiguous() {
    check(
        "
            package p
            type Base struct{ Inner }
            func (Base) M() {}
            type Inner struct{}
            func (Inner) N() {}
            type Left struct{ Base }
            type Right struct{ *Base }
            type Diamond struct{ Left; Right }
            type Shortcut struct{ Left; Right; Base }
            type Loop struct{ *Loop; Base }
        ",
        expect![[r#"
            methods p.Diamond =>
            methods p.Shortcut => M(); N()
            methods p.Loop => M(); N()
        "#]],
    );
}

#[test]
fn fields_and_pointer_methods_hide_deeper_methods() {
    check(
        "
            package p
            type A struct{}
            func (A) M() {}
            type Field struct{ A; M func() }
            type HasField struct{ M int }
            type Tie struct{ A; HasField }
            type M struct{ A }
            type ByName struct{ M }
            type Pointer struct{ A }
            func (*Pointer) M() {}
        ",
        expect![[r#"
            methods p.Field =>
            methods p.Tie =>
            methods p.ByName =>
            methods p.Pointer =>
            methods *p.Pointer => M()
        "#]],
    );
}

#[test]
fn interfaces_merge_what_they_embed() {
    check(
        "
            package p
            type All interface{ Left; Right; error; interface{ Extra() } }
            type Left interface{ Close() error; L() }
            type Right interface{ Close() error; R() }
            type Same All
            type Both struct{ Left; Right }
        ",
        expect![[r#"
            methods p.Same => Close() error; Error() string; Extra(); L(); R()
            p.All : p.Left => yes
            p.Left : p.All => no Error
            methods p.Both => L(); R()
        "#]],
    );
}

#[test]
fn unexported_names_belong_to_their_package() {
    check(
        r#"
            package p
            import "q"
            type Sealed interface{ seal() }
            type Own struct{}
            func (Own) seal() {}
            type Both struct{ Own; q.Base }
            type Wide interface{ Sealed; q.Sealed }
            type Shadow struct{ q.Base; seal int }
            -- q/q.go --
            package q
            type Sealed interface{ seal() }
            type Base struct{}
            func (Base) seal() {}
        "#,
        expect![[r#"
            p.Own : p.Sealed => yes
            p.Own : q.Sealed => no seal
            p.Both : p.Wide => yes
            p.Own : p.Wide => no seal
            p.Shadow : q.Sealed => yes
            p.Own : interface{ seal() } => no seal
        "#]],
    );
}

#[test]
fn only_upper_case_letters_export_a_name() {
    check(
        "
            package p
            type Ünï struct{}
            func (Ünï) Éclair() {}
            func (Ünï) 世界() {}
            func (Ünï) ǅ() {}
            -- q/q.go --
            package q
            type Upper interface{ Éclair() }
            type Caseless interface{ 世界() }
            type Title interface{ ǅ() }
        ",
        expect![[r#"
            p.Ünï : q.Upper => yes
            p.Ünï : q.Caseless => no 世界
            p.Ünï : q.Title => no ǅ
        "#]],
    );
}
