//! The names of declared types, with their import paths.

/// A full name: `error`, or an import path, a dot and an identifier.
#[derive(Clone, Copy)]
pub(super) struct FullName<'a>(pub(super) &'a str);

impl<'a> FullName<'a> {
    pub(super) fn parse(text: &'a str) -> Option<FullName<'a>> {
        // In GOPATH mode an import path is made of the names of folders, which may be anything.
        let starts_path = |c: char| !c.is_ascii() || c.is_alphanumeric() || "-._~+/@".contains(c);
        let in_identifier = |c: char| c.is_alphanumeric() || c == '_';
        let name = FullName(text);
        let (path, identifier) = (name.import_path(), name.identifier());
        let valid = path.starts_with(starts_path)
            && !path.contains(char::is_control)
            && identifier.starts_with(|c: char| !c.is_ascii_digit())
            && identifier.chars().all(in_identifier);
        (valid || text == "error").then_some(name)
    }

    pub(super) fn import_path(self) -> &'a str {
        self.0.rsplit_once('.').map_or("", |(path, _)| path)
    }

    pub(super) fn quoted(self) -> String {
        match self.import_path() {
            "" => self.0.to_owned(),
            path => quoted_name(path, self.identifier()),
        }
    }

    pub(super) fn identifier(self) -> &'a str {
        self.0.rsplit_once('.').map_or(self.0, |(_, identifier)| identifier)
    }
}

/// An import path as a Go string.
pub(super) fn quoted_path(path: &str) -> String {
    format!("\"{}\"", path.replace('\\', "\\\\").replace('"', "\\\""))
}

/// The spelling that cannot be read as a short name of another package's type.
pub(super) fn quoted_name(path: &str, identifier: &str) -> String {
    format!("{}.{identifier}", quoted_path(path))
}
