//! C types: certain where the name tells, and otherwise unknown.

use expect_test::expect;
use itab_core::source::Loader;
use itab_core::types::{Truth, Types};

use super::transcript::check;
use crate::compiler;
use crate::loading::tree::{Tree, World};

#[test]
fn a_name_tells_what_a_c_type_cannot_be() {
    check(
        r#"
            package p
            import "C"
            import "unsafe"
            type Used func(C.int, C.uint, C.uchar, C.size_t, C.uint32_t, C.void, C.status)
            type Tagged func(C.enum_a, C.enum_b, C.union_a, C.struct_a, C.struct_b)
            type Count C.int
            type Color C.enum_a
            type Sized [unsafe.Sizeof(C.short(0))]byte
            -- q/q.go --
            package q
            import "C"
            type Used func(C.size_t, C.status, C.enum_a, C.union_a, C.struct_a)
        "#,
        expect![[r#"
            p.C.enum_a == uint32 => unknown: only the C compiler knows what C.enum_a is
            p.C.enum_a == q.C.enum_a => unknown: only the C compiler knows what C.enum_a is
            p.C.enum_a == p.C.enum_b => unknown: only the C compiler knows what C.enum_a is
            p.C.enum_a == int => no
            p.C.enum_a == p.C.uint => no
            p.C.union_a == [4]byte => unknown: only the C compiler knows what C.union_a is
            p.C.union_a == q.C.union_a => unknown: only the C compiler knows what C.union_a is
            p.C.union_a == []byte => no
            p.C.union_a == [4]int8 => no
            p.C.union_a == p.C.enum_a => no
            p.C.struct_a == p.C.struct_b => no
            p.C.struct_a == q.C.struct_a => no
            p.C.uint32_t == uint32 => no
            p.C.uint32_t == p.C.uint => unknown: only the C compiler knows what C.uint32_t is
            p.C.uint32_t == p.C.int => no
            p.C.size_t == q.C.size_t => no
            p.C.void == [0]byte => no
            p.C.status == q.C.status => unknown: only the C compiler knows what C.status is
            p.C.status == q.C.size_t => no
            p.C.status == int => no
            p.C.status == error => no
            p.C.status == *p.C.status => no
            p.Count : interface{ ~int32 } => yes
            p.Count : interface{ ~uint32 } => no
            p.Color : interface{ ~uint32 } => unknown: only the C compiler knows what C.enum_a is
            p.Color : interface{ ~string | ~int } => no
            p.C.size_t : interface{ ~uint32 | ~uint64 } => yes
            p.C.struct_a : interface{ ~int32 } => no
            comparable p.Color => yes
            comparable p.C.union_a => yes
            comparable p.C.struct_a => unknown: only the C compiler knows what C.struct_a is
            layout p.Count => 4 4 0
            underlying p.Sized => [2]byte
        "#]],
    );
}

#[test]
fn the_fields_of_a_c_struct_may_take_a_promoted_method_away() {
    check(
        r#"
            package p
            import "C"
            type Table C.struct_table
            func (Table) Own() {}
            type Number C.int
            type File struct{}
            func (File) Close() {}
            type Deep struct{ File }
            type Alone struct{ Table }
            type Tie struct{ Table; File }
            type Hides struct{ Table; Deep }
            type Safe struct{ Alone; File }
            type Fieldless struct{ Number; File }
        "#,
        expect![[r#"
            methods p.Table => Own()
            methods p.Alone => Own()
            p.Tie : interface{ Close() } => unknown: only the C compiler knows what C.struct_table is
            p.Hides : interface{ Close() } => unknown: only the C compiler knows what C.struct_table is
            p.Hides : interface{ Close() int } => no Close
            p.Hides : interface{ Own() } => yes
            p.Hides : error => no Error
            methods p.Safe => Close(); Own()
            methods p.Fieldless => Close()
        "#]],
    );
}

const PREAMBLE: &str = "
#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>
enum color { RED }; enum shade { DARK }; enum sign { NEG = -1 }; enum wide { BIG = 1ULL << 40 };
enum __attribute__((packed)) tiny { SMALL };
typedef enum color color_t; typedef enum { NAMELESS } anon_enum;
typedef enum { PREFIXED } enum_prefixed; typedef enum_prefixed via_enum;
union word { int i; char b[4]; }; union other { float f; }; union hidden_u;
typedef union word word_t; typedef word_t word2_t; typedef union { int i; } anon_union;
typedef union hidden_u hidden_u_t;
typedef int *union_pointer; typedef union_pointer via_pointer;
typedef void *enum_context; typedef enum_context via_context;
struct point { int X; }; struct same { int X; }; struct hidden; struct holder { _GoBytes_ b; };
typedef struct point point_t; typedef struct { int x; } anon_struct;
typedef struct hidden hidden_t; typedef struct hidden *hidden_p;
typedef void nothing; typedef void *handle; typedef int *int_p; typedef int pair[2];
typedef int (*callback)(void); typedef int function(void);
typedef int status; typedef const int fixed; typedef _GoString_ text;
typedef void *EGLDisplay; struct _jobject; typedef struct _jobject *jobject;
typedef unsigned long CFTypeID; typedef const struct __CFData *CFDataRef;
#define M_INT int
#define M_POINTER void *
#define M_ENUM enum color
#define M_UNION union word
#define M_STRUCT struct point
";

/// These are never a Go type, nor a C type of another package, and the answer must say so.
const LOCAL_FORMS: &str = "char schar uchar short ushort int uint long ulong longlong ulonglong \
    float double complexfloat complexdouble _Bool _GoString_ signed unsigned size_t ssize_t \
    ptrdiff_t intptr_t uintptr_t int8_t uint8_t int16_t uint16_t int32_t uint32_t int64_t uint64_t \
    void __int128 __int128_t __uint128_t struct_point struct_same struct_hidden struct_holder";

const OTHER_FORMS: &str = "enum_color enum_shade enum_sign enum_wide enum_tiny color_t anon_enum \
    via_enum union_word union_other union_hidden_u word_t word2_t anon_union hidden_u_t via_pointer \
    via_context point_t anon_struct hidden_t hidden_p nothing handle int_p pair callback function \
    status fixed text bool _GoBytes_ EGLDisplay jobject CFDataRef M_INT M_POINTER M_ENUM M_UNION \
    M_STRUCT";

const GO_TYPES: &str = "bool string int uint int8 int16 int32 int64 uint8 uint16 uint32 uint64 \
    uintptr float32 float64 complex64 complex128 unsafe.Pointer []byte [0]byte [4]byte [16]byte \
    *[0]byte *C.int [2]C.int [4]C.enum_tiny struct{} struct{X;C.int} func()";

/// Declares `C0`, `C1`... for the forms, `D0`... defined from them, `G0`... for the Go types, and
/// `U0`... for the constraints that ask for those as underlying types.
fn package(name: &str, forms: &[&str], go_types: &[String]) -> String {
    let forms =
        forms.iter().zip(0..).map(|(it, n)| format!("type C{n} = C.{it}; type D{n} C.{it}\n"));
    let go_types = (go_types.iter().zip(0..))
        .map(|(it, n)| format!("type G{n} = {it}; type U{n} interface{{ ~{it} }}\n"));
    let declarations: String = forms.chain(go_types).collect();
    format!("package {name}\n/*{PREAMBLE}*/\nimport \"C\"\nimport \"unsafe\"\n{declarations}")
}

/// What the compiler is asked, with itab's answer and whether that may be unknown.
struct Claim {
    about: String,
    declaration: String,
    answer: Truth,
    must_know: bool,
}

#[test]
#[ignore = "needs Go and gcc"]
fn every_certain_answer_is_the_compilers() {
    let locals = LOCAL_FORMS.split(' ').count();
    let forms: Vec<&str> = LOCAL_FORMS.split(' ').chain(OTHER_FORMS.split(' ')).collect();
    let go_types: Vec<String> = GO_TYPES.split(' ').map(|it| it.replace(';', " ")).collect();
    let tree = Tree::new(World::WithGo, "go.mod: module m | go 1.21");
    for name in ["a", "b"] {
        tree.write(&format!("{name}/c.go"), &package(name, &forms, &go_types));
    }
    let config = tree.config("", "./... CGO_ENABLED=1 CC=gcc");
    let program = Loader::new(config.clone()).load().unwrap();
    assert_eq!(program.diagnostics(), []);
    let types = Types::new(program.declarations().clone());
    let resolve = |name: &str| program.resolve(&types, name).unwrap();

    let mut claims = Vec::new();
    for (n, form) in forms.iter().enumerate() {
        let (alias, defined) = (format!("a.C{n}"), format!("a.D{n}"));
        let named = |prefix: &'static str, count| (0..count).map(move |n| format!("{prefix}{n}"));
        let near = named("a.C", forms.len()).map(|other| (other, false));
        let far = named("b.C", forms.len()).chain(named("a.G", go_types.len()));
        for (other, must_know) in near.chain(far.map(|other| (other, n < locals))) {
            let answer = types.identical(resolve(&alias), resolve(&other));
            assert_eq!(answer.ok(), types.identical(resolve(&other), resolve(&alias)).ok());
            claims.push(Claim {
                about: format!("C.{form} == {}", types.spell(resolve(&other))),
                declaration: format!("var _ *{alias} = (*{other})(nil)"),
                answer,
                must_know,
            });
        }
        let others = ["comparable", "interface{ uint32 }", "interface{ ~uint32 | ~uint64 }"];
        for constraint in named("a.U", go_types.len()).chain(others.map(String::from)) {
            for ty in [&alias, &defined] {
                claims.push(Claim {
                    about: format!("{ty}, from C.{form}, satisfies {constraint}"),
                    declaration: compiler::satisfaction(claims.len(), ty, &constraint),
                    answer: types.satisfies(resolve(ty), resolve(&constraint)).unwrap(),
                    must_know: false,
                });
            }
        }
        if let Ok(layout) = types.layout(resolve(&defined)) {
            let (size, align) = (layout.size, layout.align);
            let measure = |how| format!("[unsafe.{how}(*new({defined}))]");
            let measured = measure("Sizeof") + &measure("Alignof");
            claims.push(Claim {
                about: format!("C.{form} has size {size} and alignment {align}"),
                declaration: format!("var _ [{size}][{align}]int = {measured}int{{}}"),
                answer: Ok(true),
                must_know: true,
            });
        }
    }

    let imports = [("a", "m/a"), ("b", "m/b"), ("unsafe", "unsafe")];
    let imports = imports.map(|(name, path)| (name.to_owned(), path.to_owned()));
    let declarations: Vec<String> = claims.iter().map(|it| it.declaration.clone()).collect();
    let judged = claims.iter().zip(compiler::complaints(&config, &imports, &declarations));
    let wrong = judged.filter(|(claim, complaint)| match (claim.answer, complaint) {
        (_, Some(it)) if !it.contains("does not satisfy") && !it.starts_with("cannot use") => true,
        (Ok(answer), _) => answer != complaint.is_none(),
        (Err(_), _) => claim.must_know,
    });
    let wrong =
        wrong.map(|(it, complaint)| format!("{}: {:?}, {complaint:?}", it.about, it.answer));
    assert_eq!(wrong.take(20).collect::<Vec<_>>(), Vec::<String>::new());
}
