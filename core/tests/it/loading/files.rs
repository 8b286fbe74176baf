//! Which files of a folder are chosen.

use super::tree::{Tree, World};

const MODULE: &str = "m/go.mod: module example.com/m | go 1.21";

scenarios! {
    fn name_suffixes(world) {
        let tree = Tree::new(world, &format!("{MODULE}
            m/linux.go\n m/windows.go\n m/a_linux.go\n m/a_windows.go\n m/a_amd64.go\n m/a_arm64.go
            m/a_linux_arm64.go\n m/a_windows_amd64.go\n m/a_unix.go\n m/a_windows.pb.go
            m/windows_amd64.go\n m/a_windows_x.go\n m/a_android.go\n m/a_darwin.go\n m/a_solaris.go
            m/_a.go\n m/.a.go\n m/a.go.txt\n m/folder.go/x.txt"));
        let always = "m/linux.go m/windows.go m/a_unix.go m/a_windows_x.go";
        let amd64 = format!("{always} m/a_amd64.go m/windows_amd64.go");
        tree.check("m", ".", &format!("{amd64} m/a_linux.go"));
        tree.check("m", ". GOOS=illumos", &format!("{amd64} m/a_solaris.go"));
        tree.check("m", ". GOOS=ios", &format!("{amd64} m/a_darwin.go"));
        tree.check("m", ". GOOS=windows", &format!("{amd64} m/a_windows.go m/a_windows.pb.go m/a_windows_amd64.go"));
        tree.check("m", ". GOOS=android GOARCH=arm64",
            &format!("{always} m/a_android.go m/a_linux.go m/a_arm64.go m/a_linux_arm64.go"));
    }

    fn go_build_lines(world) {
        let tree = Tree::new(world, &format!("{MODULE}
            m/precedence.go: //go:build linux || windows && arm | | package p
            m/group.go: //go:build (linux || windows) && arm | | package p
            m/not.go: //go:build !(windows||js)&&unix&&gc&&!cgo | package p
            m/old.go: //go:build go1.18 | | package p
            m/future.go: //go:build go1.999 | | package p
            m/ignore.go: //go:build ignore | | package main
            m/after_block.go: /* licence | */ | | //go:build windows | | package p
            m/in_block.go: /* | //go:build windows | */ | package p
            m/too_late.go: package p | | //go:build windows
            m/other_word.go: //go:builder windows | | package p
            m/spaced.go: // go:build windows | | package p
            m/wins.go: //go:build linux | // +build windows | | package p
            m/custom.go: //go:build one && two | | package p"));
        tree.write("m/marked.go", "\u{feff}//go:build windows\r\n\r\npackage p\r\n");
        let licence = "// Licence.\n".repeat(5000);
        tree.write("m/long_no.go", &format!("{licence}\n//go:build windows\n\npackage p"));
        tree.write("m/long_yes.go", &format!("{licence}\n//go:build linux\n\npackage p"));
        let plain = "m/precedence.go m/not.go m/old.go m/in_block.go m/too_late.go m/other_word.go \
            m/spaced.go m/wins.go m/long_yes.go";
        tree.check("m", ".", plain);
        tree.check("m", ". --tags=one,two", &format!("{plain} m/custom.go"));
        tree.check("m", ". GOFLAGS=--tags=one,two", &format!("{plain} m/custom.go"));
        tree.check("m", ". GOFLAGS=-tags=one,two --tags=one", plain);
    }

    fn plus_build_lines(world) {
        let tree = Tree::new(world, &format!("{MODULE}
            m/or.go: // +build windows linux | | package p
            m/and.go: // +build linux,!amd64 | | package p
            m/lines.go: // +build linux | // +build arm | | package p
            m/tight.go: //+build windows | | package p
            m/empty.go: // +build | | package p
            m/doubled.go: // +build !!linux | | package p
            m/is_doc.go: // +build windows | package p
            m/after_block.go: /* licence */ | | // +build windows | | package p
            m/before_block.go: // +build windows | | /* doc */ | package p"));
        tree.check("m", ".", "m/or.go m/is_doc.go m/after_block.go");
    }

    fn cgo_and_documentation(world) {
        let tree = Tree::new(world, &format!(r#"{MODULE}
            m/c.go: package p | import "C" | import _ "example.com/m/sub"
            m/pure.go: //go:build !cgo | | package p
            m/doc.go: package documentation
            m/sub/s.go"#));
        tree.check("m", ".", "m/pure.go");
        tree.check("m", ". CGO_ENABLED=1", "m/c.go m/sub/s.go");
    }

    fn test_files(world) {
        let tree = Tree::new(world, &format!(r#"{MODULE}
            m/a/a.go: package a
            m/a/in_test.go: package a | import _ "example.com/m/b"
            m/a/out_test.go: package a_test | import _ "example.com/m/a"
            m/a/x_windows_test.go: package a
            m/b/b.go: package b
            m/b/in_test.go: package b | import _ "example.com/m/a"
            m/only/x_test.go: package only_test"#));
        let a = "m/a/a.go m/a/in_test.go example.com/m/a_test:m/a/out_test.go";
        tree.check("m", "./... ./only", "m/a/a.go m/b/b.go");
        tree.check("m", "./a --tests", &format!("{a} m/b/b.go"));
        tree.check("m", "./... --tests",
            &format!("{a} m/b/b.go m/b/in_test.go example.com/m/only_test:m/only/x_test.go"));
        assert_eq!(tree.diagnostics("m", "./... --tests"), "", "a cycle through tests alone is legal");
    }

    fn links(world) {
        let tree = Tree::new(world, &format!(r#"{MODULE}
            m/a.go
            m/user/u.go: package u | import _ "example.com/m/linked"
            outside/o.go"#));
        tree.link("m/file.go", "../outside/o.go");
        tree.link("m/folder.go", "../outside");
        tree.link("m/linked", "../outside");
        tree.link("m/unused", "../outside");
        tree.link("m/loop", ".");
        tree.check("m", "./...", "m/a.go m/file.go m/user/u.go m/linked/o.go");
        tree.check("m", "./unused", "m/unused/o.go");
    }
}
