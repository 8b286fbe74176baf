//! Against the type descriptors that the compiler writes, which `go/types` knows nothing of.

use itab_core::workspace::Snapshot;

use super::generator::{GoProgram, Kind, Language, PACKAGES};
use super::{assert_same_lines, load, seeds};
use crate::loading::tree::{Tree, World, go};

/// Past this many words the runtime may hold a program for the mask instead of the mask.
const MASK_WORDS: usize = 128;

/// Prints a line for the element type of each pointer in `samples`.
const REPORTER: &str = r#"
// The start of the runtime's type descriptor, which is the same in Go 1.19 and today.
type descriptor struct {
	size, ptrdata uintptr
	hash          uint32
	flags, align  uint8
	_             [2]uint8
	equal         unsafe.Pointer
	mask          *[maskWords / 8]byte
}

func report(name string, pointer any) {
	t := reflect.TypeOf(pointer).Elem()
	d := (*[2]*descriptor)(unsafe.Pointer(&t))[1]
	mask := ""
	if words := d.ptrdata / unsafe.Sizeof(d); words <= maskWords {
		for i := uintptr(0); i < words; i++ {
			mask += fmt.Sprint(d.mask[i/8] >> (i % 8) & 1)
		}
	}
	// Only a value that sits in the data word leaves that word nil when it is zero.
	zero := reflect.Zero(t).Interface()
	direct := t.Kind() != reflect.Interface && (*[2]uintptr)(unsafe.Pointer(&zero))[1] == 0
	fmt.Println(name, d.size, d.align, d.ptrdata, mask, direct, d.equal != nil)
}
"#;

/// The edges of the rules for direct values and for pointer data.
const EDGES: &[&str] = &[
    "[1]*int",
    "[1][1]map[int]int",
    "[0]*int",
    "[2]*int",
    "struct{ F struct{ G chan int } }",
    "struct{ _ func() }",
    "struct{ _ struct{}; F *int }",
    "struct{ F *int; _ struct{} }",
    "struct{ _ [0]func(); F unsafe.Pointer }",
    "struct{ F [0]*int; G uintptr }",
    "[1]struct{ _ [0]int; F *int }",
    "[3]struct{ F string; G [2]int64; H any; I byte }",
    "struct{ F byte; G sync/atomic.Int64 }",
    "sync/atomic.Pointer[int]",
    "sync/atomic.Value",
    "reflect.Value",
];

fn main_package(samples: &[String]) -> String {
    let call = |name: &String| {
        let in_go = name.replace("m/", "").replace("sync/", "");
        format!("\treport({name:?}, (*{in_go})(nil))\n")
    };
    let packages = PACKAGES.map(|name| format!("\"m/{name}\"; ")).concat();
    let calls: String = samples.iter().map(call).collect();
    format!(
        "package main
        import ({packages}\"fmt\"; \"reflect\"; \"sync/atomic\"; \"unsafe\")
        const maskWords = {MASK_WORDS}
        {REPORTER}
        func main() {{\n{calls}}}"
    )
}

fn samples(program: &GoProgram) -> Vec<String> {
    let visible = program.decls.iter().filter(|decl| decl.name.starts_with('T'));
    let named = visible.filter(|decl| decl.kind != Kind::Constraint).map(|decl| {
        format!("m/{}{}", decl.qualified(), ["", "[*int]", "[int16, string]"][decl.arity])
    });
    named.chain(EDGES.iter().map(|&edge| edge.into())).collect()
}

fn our_line(snapshot: &Snapshot, name: &str) -> String {
    let (types, ty) = (snapshot.universe(), snapshot.resolve(name).unwrap());
    let (layout, ptrdata) = (types.layout(ty).unwrap(), types.ptrdata(ty).unwrap());
    let bits = Some(types.pointer_mask(ty, MASK_WORDS + 1).unwrap())
        .filter(|bits| bits.len() <= MASK_WORDS);
    let mask: String = bits.into_iter().flatten().map(|bit| if bit { '1' } else { '0' }).collect();
    let (direct, comparable) = (types.is_direct(ty).unwrap(), types.is_comparable(ty).unwrap());
    format!("{name} {} {} {ptrdata} {mask} {direct} {comparable}\n", layout.size, layout.align)
}

/// `settings` choose the Go and the target, which this machine must be able to run.
fn compare(language: Language, settings: &str) {
    let version = if language == Language::Current { "1.24" } else { "1.19" };
    let tree = Tree::new(World::WithGo, &format!("go.mod: module m | go {version}"));
    let config = tree.config("", &format!(". GOOS= GOARCH= {settings}"));
    for seed in seeds(8) {
        let program = GoProgram::generate(seed, language);
        let samples = samples(&program);
        program.write(&tree);
        tree.write("main.go", &main_package(&samples));
        let theirs = go(&config, &["run", "."]);
        let snapshot = load(&config);
        let ours: String = samples.iter().map(|name| our_line(&snapshot, name)).collect();
        assert_same_lines(&ours, &theirs, &program);
    }
}

#[test]
#[ignore = "needs Go"]
fn descriptors_equal_the_runtimes() {
    compare(Language::Current, "");
}

#[test]
#[ignore = "needs Go"]
#[cfg(all(target_os = "linux", target_arch = "x86_64"))]
fn descriptors_equal_a_32_bit_runtimes() {
    compare(Language::Current, "GOARCH=386");
}

#[test]
#[ignore = "needs Go 1.19 in OLD_GOROOT"]
fn descriptors_equal_an_older_runtimes() {
    let old = std::env::var("OLD_GOROOT").expect("OLD_GOROOT must name Go 1.19");
    compare(Language::Go1_19, &format!("GOROOT={old} PATH={old}/bin"));
}
