//! Files that are no readable Go program, and damaged ones.

use std::fs;
use std::time::{Duration, Instant};

use itab_core::binary::{Binary, BinaryError};
use itab_core::query::{AllTypes, Implementers, Itabs, Matrix, Near};
use itab_core::source::Program;
use itab_core::workspace::Snapshot;

use super::builds::{BUILDS, HOST};

fn refusal(file: impl Into<Vec<u8>>) -> String {
    Binary::parse(file.into()).unwrap_err().to_string()
}

fn find(file: &[u8], needle: &[u8]) -> usize {
    file.windows(needle.len()).position(|window| window == needle).unwrap()
}

#[test]
fn other_files_are_named_for_what_they_are() {
    for (file, expected) in [
        (&b""[..], "it is not a Go program"),
        (b"package main\n", "it is not a Go program"),
        (b"\xca\xfe\xba\xbe\0\0\0\x41 a Java class", "it is not a Go program"),
        (b"\x1f\x8b\x08\0", "it is packed with gzip"),
        (b"\0asm\x01\0\0\0", "it is a WebAssembly module"),
        (b"\x7fELF\x02\x01\x01\0\0\0\0\0\0\0\0\0\x02\0", "it is cut short"),
    ] {
        assert!(refusal(file).starts_with(expected), "{}", refusal(file));
    }
    let read = |path: &std::path::Path| Binary::read(path).unwrap_err();
    assert!(matches!(read(&std::env::temp_dir()), BinaryError::NotAFile));
    // This program has the bytes that mark Go's build information, but not where Go puts them.
    assert!(matches!(read(&std::env::current_exe().unwrap()), BinaryError::NotGo));
}

#[test]
#[ignore = "needs Go"]
fn other_releases_and_packed_programs_are_refused() {
    let file = fs::read(HOST.stripped()).unwrap();
    let info = find(&file, b"\xff Go buildinf:");
    let edited = |edits: &[(usize, &[u8])]| {
        let mut file = file.clone();
        edits.iter().for_each(|(at, new)| file[*at..][..new.len()].copy_from_slice(new));
        refusal(file)
    };
    assert!(edited(&[(info + 33, b"go1.28")]).contains("newer than Go 1.27"));
    assert!(edited(&[(info + 33, b"go1.18")]).contains("too old"));
    assert!(edited(&[(info + 15, b"\0")]).contains("too old"));
    assert!(edited(&[(info + 33, b"unknow")]).contains("obfuscated"));
    assert!(edited(&[(info, b"\0")]).contains("not a Go program"));
    assert!(edited(&[(info, b"\0"), (4000, b"UPX!")]).contains("packed with UPX"));
}

#[test]
#[ignore = "needs Go, Go 1.19 in OLD_GOROOT and Go 1.27 in NEW_GOROOT"]
fn a_program_that_is_cut_short_says_so() {
    for build in BUILDS {
        let file = fs::read(build.stripped()).unwrap();
        // Zeros at the end may be mere padding.
        let last = file.iter().rposition(|&byte| byte != 0).unwrap();
        for len in [20, 100, 1000, 5000, file.len() / 2, last - 1000, last] {
            let error = refusal(&file[..len]);
            assert!(error.contains("cut short"), "{build:?} at {len} of {}: {error}", file.len());
        }
    }
}

#[test]
#[ignore = "needs Go"]
fn a_universal_file_is_read_by_its_first_part() {
    let build = BUILDS.into_iter().find(|it| it.1 == "darwin/arm64").unwrap();
    let part = fs::read(build.stripped()).unwrap();
    let header = [0xcafe_babe, 1, 0x0100_000c, 0, 1 << 14, part.len() as u32, 14];
    let mut file = header.map(u32::to_be_bytes).concat();
    file.resize(1 << 14, 0);
    file.extend(&part);
    let itabs = |file| Binary::parse(file).unwrap().itabs().to_vec();
    assert_eq!(itabs(file), itabs(part));
}

/// The parts of a file that are worth damaging: its headers, the runtime's tables, and the types.
fn sensitive_offsets(file: &[u8]) -> Vec<usize> {
    let binary = Binary::parse(file.into()).unwrap();
    let types = itab_core::types::Types::new(binary.declarations().clone());
    let hashes = types.decls().filter_map(|decl| Some(binary.descriptor(decl.ty)?.hash));
    let hashes: foldhash::HashSet<u32> = hashes.flat_map(|it| [it, it.swap_bytes()]).collect();
    let words = file.chunks_exact(4).map(|it| u32::from_le_bytes(it.try_into().unwrap()));
    let mut offsets = Vec::new();
    for (index, _) in words.enumerate().filter(|(_, word)| hashes.contains(word)) {
        offsets.extend((index - 4..index + 28).map(|index| 4 * index));
    }
    let info = find(file, b"\xff Go buildinf:");
    offsets.extend((0..2048).chain(info..(info + 8192).min(file.len() - 8)).step_by(4));
    offsets
}

#[test]
#[ignore = "needs Go, Go 1.19 in OLD_GOROOT and Go 1.27 in NEW_GOROOT"]
fn damage_causes_no_panic_and_no_waste() {
    let rounds = std::env::var("ITAB_TEST_PROGRAMS").map_or(100, |count| count.parse().unwrap());
    for build in BUILDS {
        let whole = fs::read(build.stripped()).unwrap();
        let (offsets, mut refused) = (sensitive_offsets(&whole), 0);
        for seed in 0..rounds {
            let (mut random, mut file) = (fastrand::Rng::with_seed(seed), whole.clone());
            for _ in 0..1 << random.u32(..6) {
                let [at, other] = [(); 2].map(|()| offsets[random.usize(..offsets.len())]);
                match random.u8(..5) {
                    0 => file[at + random.usize(..4)] ^= 1 << random.u8(..8),
                    1 => file[at..][..4].fill(0),
                    2 => file[at..][..8].fill(0xff),
                    3 => random.fill(&mut file[at..][..4]),
                    // A valid pointer in the wrong place makes cycles.
                    _ => file.copy_within(other..other + 4, at),
                }
            }
            let start = Instant::now();
            let memory = allocation_counter::measure(|| match Binary::parse(file) {
                Ok(binary) => ask_everything(Program::from(binary).into()),
                Err(_) => refused += 1,
            });
            assert!(memory.bytes_max < 4 * whole.len() as u64, "{build:?} {seed}: {memory:?}");
            assert!(start.elapsed() < Duration::from_secs(60), "{build:?} {seed} all but hangs");
        }
        assert!((1..rounds).contains(&refused), "{build:?}: {refused} of {rounds} were refused");
    }
}

fn ask_everything(snapshot: Snapshot) {
    snapshot.preload_linked_itabs();
    snapshot.ask(Itabs).unwrap();
    snapshot.ask(AllTypes::default()).unwrap();
    snapshot.ask(Matrix).unwrap();
    snapshot.ask(Near { interface: "error".into() }).unwrap();
    // Damage may have taken the name.
    let _ = snapshot.ask(Implementers { interface: "Getter[int]".into() });
}
