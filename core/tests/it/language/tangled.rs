//! Source that parses but whose names have been shuffled, which ties every kind of knot.

use itab_core::types::Doubt;

use super::transcript::load;

const SOURCE: &str = "package p
import ( \"unsafe\" ; \"q\" ; \"gone\" ; \"C\" )
type A struct { B ; *G[A] ; x [c]D ; y I }
type B struct { q.T ; z [len(v)]int }
type D = [unsafe.Sizeof(w.z)]E[int]
type E[P any] = map[*P]G[P]
type G[P interface{ I ; K }] struct { *G[P] ; x func(P, gone.T) C.int }
type I interface { J[A] ; M(D) }
type J[P K] interface { N(P) [d]B }
type K interface { ~int | B | []K2 ; comparable }
type K2 [min(uintptr(c), unsafe.Offsetof(w.T))]K3
type K3 int
const ( c K3 = iota + K3(len(B{}.z)) ; d = c << 1 )
var ( v = [...]int{ 2: 1 } ; w = &B{} ; u, t = f() )
func f() (A, [cap(v)]I)
func (a A) M(D)
func (b *B) N(A) [unsafe.Alignof(u.x[0])]B
func (g G[P]) O(P) [len(t) + int(unsafe.Sizeof(w.N(u)))]E[P]
-- q/q.go --
package q
type T struct { error }";

const NAMES: &str = "A B D E G I J K K2 K3 P c d v w u t f x z M N int any error len iota _";

fn tangle(random: &mut fastrand::Rng) -> String {
    let names: Vec<&str> = NAMES.split(' ').collect();
    let rarity = random.usize(4..60);
    let mut source = String::new();
    for piece in SOURCE.split_inclusive(|it: char| !it.is_alphanumeric()) {
        let word = piece.trim_end_matches(|it: char| !it.is_alphanumeric());
        let replace = names.contains(&word) && random.usize(..rarity) == 0;
        source += if replace { names[random.usize(..names.len())] } else { word };
        source += &piece[word.len()..];
    }
    source
}

#[test]
fn every_type_gets_an_answer_and_every_unknown_one_a_diagnostic() {
    assert_eq!(load(SOURCE).program.diagnostics().len(), 1, "only `gone` is missing");
    for seed in 0..300 {
        let source = tangle(&mut fastrand::Rng::with_seed(seed));
        let loaded = load(&source);
        let types = &loaded.types;
        for decl in types.decls() {
            assert_eq!(loaded.resolve(&types.spell(decl.ty)), Ok(decl.ty), "{source}");
            let truths = types.decls().filter_map(|it| types.satisfies(decl.ty, it.ty).ok());
            let doubts = truths.filter_map(Result::err);
            let others = [types.ptrdata(decl.ty).err(), types.is_comparable(decl.ty).err()];
            for doubt in doubts.chain(others.into_iter().flatten()) {
                match doubt {
                    Doubt::Undefined(_) | Doubt::Recursive(_) => panic!("{doubt:?} in {source}"),
                    Doubt::Unreadable(cause) => {
                        let message = &types.cause(cause).message;
                        let mut diagnostics = loaded.program.diagnostics().iter();
                        let reported = diagnostics.any(|it| it.message == *message);
                        assert!(reported || message.contains("C compiler"), "{message}: {source}");
                    }
                    _ => {}
                }
            }
        }
    }
}
