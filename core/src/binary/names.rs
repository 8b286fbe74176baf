//! Recovers from a descriptor the name that its type has in answers about source.

use std::io::Write;

use super::release::Release;
use crate::types::LinkerPath;

/// What follows the identifier in the name of an instance or a local type.
pub(crate) const BEYOND_IDENTIFIER: [char; 2] = ['[', '·'];

/// The package of the types that stand for whole families of type arguments in generic code.
const SHAPES: &str = "go.shape";

/// The highest number that is tried for one local type.
const MAX_LOCAL_NUMBER: u32 = 1 << 14;

/// Whether a named type is a shape, or an instance with one among its arguments. No value has it.
pub(super) fn is_shape(path: &str, name: &str) -> bool {
    path == SHAPES || name.ends_with(']') && name.contains("go.shape.")
}

/// Tells local types from their namesakes. The linker calls one `T·1`, `T·2` and so on, and its
/// descriptor keeps that number only in the hash.
pub(super) struct LocalNumbers {
    release: Release,
    /// How many more bytes may be hashed in search of numbers.
    allowance: usize,
    linker_name: Vec<u8>,
}

impl LocalNumbers {
    pub fn new(release: Release, file_bytes: usize) -> LocalNumbers {
        LocalNumbers { release, allowance: 16 * file_bytes, linker_name: Vec::new() }
    }

    /// The number of the type `path.name` that has this hash, if it is a local one.
    pub fn find(&mut self, path: &str, name: &str, hash: u32) -> Option<u32> {
        let LocalNumbers { release, allowance, linker_name } = self;
        linker_name.clear();
        write!(linker_name, "{}.{name}", LinkerPath(path)).ok()?;
        if release.type_hash(linker_name) == hash {
            return None;
        }
        let plain = linker_name.len();
        for number in 1..=MAX_LOCAL_NUMBER {
            *allowance = allowance.checked_sub(plain.max(64))?;
            linker_name.truncate(plain);
            write!(linker_name, "·{number}").ok()?;
            if release.type_hash(linker_name) == hash {
                return Some(number);
            }
        }
        None
    }
}

/// The name of an instance. Its arguments are only text: they need not have descriptors.
#[derive(Debug, PartialEq, Eq)]
pub(super) struct InstanceName {
    /// As [`Dialect::Full`](crate::types::Dialect::Full) would write it.
    pub text: String,
    pub argument_count: usize,
}

/// Notation that the linker writes in another way, and whether a field or method comes next.
const RESPELLINGS: [(&str, &str, bool); 8] = [
    ("interface {}", "any", false),
    ("interface { ", "interface{", true),
    ("struct {}", "struct{}", false),
    ("struct { ", "struct{", true),
    ("; ", "; ", true),
    (" }", "}", false),
    (", ", ", ", false),
    ("...", "...", false),
];

impl InstanceName {
    /// Respells the linker's `name`, in which `main` stands for the import path `main_package`.
    /// Gives up once the text is longer than `limit`.
    pub fn new(name: &str, main_package: &str, limit: usize) -> Option<InstanceName> {
        let (mut text, mut argument_count, mut rest) = (String::new(), 1, name);
        // For each open bracket, whether it is that of a slice or an array.
        let mut brackets = Vec::new();
        let (mut at_member, mut at_element, mut after_word) = (false, false, false);
        while let Some(first) = rest.bytes().next() {
            let (is_member, is_element, follows_word) = (at_member, at_element, after_word);
            (at_member, at_element, after_word) = (false, false, false);
            let mut taken = 1;
            if let Some(&(theirs, ours, opens)) =
                RESPELLINGS.iter().find(|it| rest.starts_with(it.0))
            {
                text.push_str(ours);
                (taken, at_member, at_element) = (theirs.len(), opens, ours == "...");
            } else if let word @ [_, ..] = leading_word(rest).as_bytes() {
                let (word, after) = rest.split_at(word.len());
                (taken, after_word) = (word.len(), true);
                match word.rsplit_once('.').unwrap_or(("", word)) {
                    ("", "uint8") if is_element => text.push_str("byte"),
                    (_, field) if is_member && is_named_after_its_type(field, after) => {
                        (taken, after_word) = (word.len() + " = ".len(), false);
                    }
                    (_, member) if is_member && has_type_after_it(after) => text.push_str(member),
                    ("", _) => text.push_str(word),
                    ("main", name) => text.extend([main_package, ".", name]),
                    (path, name) => text.extend([&unescape(path), ".", name]),
                }
            } else if first == b'"' {
                taken = quoted_len(rest);
                text.push_str(&rest[..taken]);
            } else {
                text.push(first.into());
                match first {
                    b'[' => brackets.push(!follows_word),
                    b']' => at_element = brackets.pop() == Some(true),
                    b',' | b';' => {
                        text.push(' ');
                        argument_count += usize::from(brackets.len() == 1);
                    }
                    _ => {}
                }
            }
            rest = &rest[taken..];
            if text.len() > limit {
                return None;
            }
        }
        Some(InstanceName { text, argument_count })
    }
}

/// A keyword, a number, or a name with its qualifier.
fn leading_word(text: &str) -> &str {
    let ends = |byte: u8| b" []{}(),;*\"<".contains(&byte);
    &text[..text.bytes().position(ends).unwrap_or(text.len())]
}

/// Whether the word before `rest` names a field or method, and is no embedded type.
fn has_type_after_it(rest: &str) -> bool {
    !matches!(rest.as_bytes(), [b' ', b'"' | b'}', ..] | [b';' | b'[', ..])
}

/// The linker writes an embedded instance as `List = p.List[int]`.
fn is_named_after_its_type(field: &str, rest: &str) -> bool {
    let ty = rest.strip_prefix(" = ").map(|it| leading_word(it.strip_prefix('*').unwrap_or(it)));
    ty.is_some_and(|ty| ty.rsplit('.').next() == Some(field))
}

fn quoted_len(text: &str) -> usize {
    let mut escaped = true;
    let closes = |byte| {
        !std::mem::replace(&mut escaped, false) && {
            escaped = byte == b'\\';
            byte == b'"'
        }
    };
    text.bytes().position(closes).map_or(text.len(), |end| end + 1)
}

/// Undoes [`LinkerPath`].
fn unescape(path: &str) -> String {
    let mut pieces = path.split('%');
    let mut bytes = Vec::from(pieces.next().unwrap_or_default());
    for piece in pieces {
        let (digits, rest) = piece.split_at_checked(2).unwrap_or(("", piece));
        bytes.extend(u8::from_str_radix(digits, 16).into_iter().chain(rest.bytes()));
    }
    String::from_utf8_lossy(&bytes).into_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn arguments_are_spelled_as_in_source() {
        for (linker, ours, argument_count) in [
            ("P[string,[]uint8]", "P[string, []byte]", 2),
            ("P[map[int]uint8,[4]uint8,uint8]", "P[map[int]uint8, [4]byte, uint8]", 3),
            ("L[main.P[interface {},*main.T]]", "L[x.org/m.P[any, *x.org/m.T]]", 1),
            ("L[gopkg.in/yaml%2ev3.Node]", "L[gopkg.in/yaml.v3.Node]", 1),
            ("L[func(int, ...uint8) (a.B, error)]", "L[func(int, ...byte) (a.B, error)]", 1),
            ("L[interface { M(); a/b.m() int }]", "L[interface{M(); m() int}]", 1),
            (r#"L[struct { a.x int "\", ]"; a.B }]"#, r#"L[struct{x int "\", ]"; a.B}]"#, 1),
            ("L[struct { L = *a.L[int]; I = int }]", "L[struct{*a.L[int]; I = int}]", 1),
            ("L[<-chan struct {},chan<- a.é·1]", "L[<-chan struct{}, chan<- a.é·1]", 2),
        ] {
            let expected = InstanceName { text: ours.into(), argument_count };
            assert_eq!(InstanceName::new(linker, "x.org/m", 100), Some(expected));
        }
        assert_eq!(InstanceName::new("L[main.T]", "x.org/m", 8), None);
    }
}
