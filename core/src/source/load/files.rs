//! Reads and parses files in parallel, and remembers them from one load to the next.

use std::ffi::OsString;
use std::io::{self, Read};
use std::path::Path;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::SystemTime;

use foldhash::{HashMap, HashSet};
use rayon::prelude::*;

use super::changes::Staleness;
use super::constraint::{Constraint, Tags};
use super::folders::{Listing, is_go_file};
use super::header::Header;
use super::location::FileList;
use crate::source::Diagnostic;
use crate::source::fs::{FileStamp, FileSystem, OpenFile};
use crate::source::input::{MovedFiles, SourceFile, is_test_file};
use crate::source::syntax::{Keep, MAX_FILE_BYTES, ParsedFile, parse_file};

/// How much of a file is read before its build constraints are looked at. Copying this much
/// costs about as much as the second read that it usually saves.
const FIRST_READ: usize = 16 << 10;

/// How far a load has come. Clones share their counts, which start again with each load.
#[derive(Clone, Debug, Default)]
pub struct Progress(Arc<Counts>);

#[derive(Debug, Default)]
struct Counts {
    files: AtomicUsize,
    parsed: AtomicUsize,
}

impl Progress {
    /// How many files have been looked at.
    pub fn files(&self) -> usize {
        self.0.files.load(Relaxed)
    }

    /// How many of them had to be parsed, being neither excluded nor known from an earlier load.
    pub fn parsed(&self) -> usize {
        self.0.parsed.load(Relaxed)
    }
}

/// What is known of a file's text.
#[derive(Debug, Default)]
enum Content {
    #[default]
    Unread,
    /// It was deleted since its folder was listed.
    Gone,
    Unreadable(String),
    /// It is parsed only once some build includes it.
    Read(Header, Option<Arc<ParsedFile>>),
}

#[derive(Debug)]
struct GoFile {
    path: Arc<Path>,
    content: Content,
    /// While the file has this stamp, it need not be read again.
    stamp: Option<FileStamp>,
    /// Whether `content` may be out of date.
    suspect: bool,
}

#[derive(Debug, Default)]
struct Folder {
    listing: Arc<Listing>,
    /// One for each Go file of the listing.
    files: Vec<GoFile>,
    /// Whether the load under way has asked for it.
    used: bool,
}

/// The files that one build wants of a folder.
#[derive(Clone, Copy, Debug)]
pub(super) struct Choice<'a> {
    pub tags: &'a Tags,
    pub tests: bool,
}

impl Choice<'_> {
    fn fits(self, name: &OsString) -> bool {
        (self.tests || !is_test_file(Path::new(name)))
            && self.tags.allow_name(&name.to_string_lossy())
    }
}

/// The files of a folder that belong to a build, and those of which that cannot be told.
#[derive(Debug, Default, PartialEq)]
pub(super) struct Chosen {
    pub files: Vec<SourceFile>,
    pub problems: Vec<Diagnostic>,
}

/// What decides in which builds a file is.
#[derive(Debug)]
pub(crate) struct FileFacts {
    pub file: SourceFile,
    /// All that its name, its header and an import of `"C"` ask for.
    pub constraint: Constraint,
}

impl FileFacts {
    /// Whether it is neither a test nor, by custom, a script.
    pub(super) fn is_importable(&self) -> bool {
        let mut is_ignored = false;
        self.constraint
            .for_each_tag(true, &mut |tag, wanted| is_ignored |= wanted && tag == "ignore");
        !is_ignored && !self.file.is_test()
    }
}

/// The Go files that loads have looked at.
#[derive(Debug)]
pub(super) struct Files {
    reader: Reader,
    folders: HashMap<OsString, Folder>,
    moved: MovedFiles,
    /// Files that are programs of their own in the load under way, whichever tags let them in.
    pub scripts: HashSet<Arc<Path>>,
}

/// When a file that is read is parsed too.
#[derive(Clone, Copy)]
enum Parse<'a> {
    AsBefore,
    IfIncluded(&'a Tags),
    Always,
}

impl Parse<'_> {
    fn is_due(self, header: &Header) -> bool {
        match self {
            Parse::AsBefore => false,
            Parse::IfIncluded(tags) => header.includes(tags) == Ok(true),
            Parse::Always => true,
        }
    }
}

/// A file to read, by its folder and its place there.
type Job<'a> = (&'a Path, usize, Parse<'a>);

impl Files {
    pub fn new(fs: Arc<dyn FileSystem>, declarations_only: bool) -> Files {
        let (buffers, progress, folders, moved, scripts) = Default::default();
        let keep = if declarations_only { Keep::Nothing } else { Keep::Promising };
        Files { reader: Reader { fs, keep, buffers, progress }, folders, moved, scripts }
    }

    /// Reads from `fs` from now on.
    pub fn use_file_system(&mut self, fs: Arc<dyn FileSystem>) {
        self.reader.fs = fs;
    }

    pub fn progress(&self) -> Progress {
        self.reader.progress.clone()
    }

    pub fn moved(&self) -> MovedFiles {
        self.moved.clone()
    }

    /// Has each file checked for changes when it is next used.
    pub fn suspect_all(&mut self) {
        let files = self.folders.values_mut().flat_map(|folder| &mut folder.files);
        files.for_each(|file| file.suspect = true);
        self.reader.progress.0.files.store(0, Relaxed);
        self.reader.progress.0.parsed.store(0, Relaxed);
    }

    /// Forgets the folders that no build has asked for since the last call.
    pub fn forget_unused(&mut self) {
        self.folders.retain(|_, folder| std::mem::take(&mut folder.used));
        let is_kept =
            |path: &Path| path.parent().is_some_and(|it| self.folders.contains_key(it.as_os_str()));
        Arc::make_mut(&mut self.moved).retain(|path, _| is_kept(path));
        self.reader.buffers = Mutex::default();
        self.scripts.clear();
    }

    /// Reads what [`Files::choose`] will need of these folders.
    pub fn read<'a>(
        &mut self,
        folders: impl Iterator<Item = (&'a Path, Arc<Listing>, Choice<'a>)>,
    ) {
        let mut jobs = Vec::new();
        for (dir, listing, choice) in folders {
            let (folder, parse) =
                (self.follow_listing(dir, listing), Parse::IfIncluded(choice.tags));
            let files = folder.listing.go_files.iter().zip(&folder.files).enumerate();
            let wanted =
                files.filter(|(_, (name, file))| file.needs_reading(parse) && choice.fits(name));
            jobs.extend(wanted.map(|(index, _)| (dir, index, parse)));
        }
        self.run(jobs);
    }

    /// Reads what [`Files::choose_listed`] will need of these files. `list` lists a folder.
    pub fn read_each<'a>(
        &mut self,
        paths: impl Iterator<Item = &'a Path>,
        list: impl Fn(&Path) -> Arc<Listing>,
    ) {
        let mut jobs = Vec::new();
        for (dir, path) in paths.filter_map(|path| Some((path.parent()?, path))) {
            self.follow_listing(dir, list(dir));
            let unread = self.find(path).filter(|it| it.1.needs_reading(Parse::Always));
            jobs.extend(unread.map(|(index, _)| (dir, index, Parse::Always)));
        }
        self.run(jobs);
    }

    /// The file at `path`, and its place in its folder.
    fn find(&self, path: &Path) -> Option<(usize, &GoFile)> {
        let (folder, name) = (self.folders.get(path.parent()?.as_os_str())?, path.file_name()?);
        let index = folder.listing.go_files.binary_search_by(|it| it.as_os_str().cmp(name)).ok()?;
        Some((index, &folder.files[index]))
    }

    /// The files of `list`, whatever their build constraints.
    pub fn choose_listed(&self, list: &FileList, tests: bool, cgo: bool) -> Chosen {
        let problems = list.problems.iter().filter(|it| tests || !it.1).map(|it| it.0.clone());
        let mut chosen = Chosen { files: Vec::new(), problems: problems.collect() };
        for path in list.files(tests).filter(|it| it.file_name().is_some_and(is_go_file)) {
            match self.find(path).map(|(_, file)| (&file.path, &file.content)) {
                Some((path, Content::Read(_, Some(parsed)))) => {
                    let file = SourceFile { path: path.clone(), parsed: parsed.clone() };
                    chosen.files.extend(is_built(parsed, cgo).then_some(file));
                }
                Some((_, Content::Unreadable(why))) => chosen.problems.push(unreadable(path, why)),
                _ => chosen.problems.push(unreadable(path, "it does not exist")),
            }
        }
        chosen
    }

    /// Parses every file of folders that have been [read](Files::read), whatever its constraints.
    /// Gives those of each folder.
    pub fn survey(
        &mut self,
        dirs: &[&Path],
        Choice { tags, tests }: Choice<'_>,
    ) -> Vec<Vec<FileFacts>> {
        fn files<'a>(
            all: &'a Files,
            dir: &Path,
            tests: bool,
        ) -> impl Iterator<Item = (usize, &'a GoFile)> + use<'a> {
            let files = all.folders.get(dir.as_os_str()).into_iter().flat_map(|it| &it.files);
            files.enumerate().filter(move |(_, file)| tests || !is_test_file(&file.path))
        }
        let unread = dirs.iter().flat_map(|&dir| {
            let unread = files(self, dir, tests).filter(|it| it.1.needs_reading(Parse::Always));
            unread.map(move |(index, _)| (dir, index, Parse::Always))
        });
        self.run(unread.collect());
        let facts = |(_, file): (usize, &GoFile)| {
            let Content::Read(header, Some(parsed)) = &file.content else { return None };
            let name = file.path.file_name()?.to_string_lossy();
            let needed = tags.in_name(&name).chain(parsed.imports_c.then_some("cgo"));
            let parts =
                needed.map(|tag| Constraint::Tag(tag.into())).chain([header.constraint.clone()]);
            let file = SourceFile { path: file.path.clone(), parsed: parsed.clone() };
            Some(FileFacts { file, constraint: Constraint::All(parts.collect()) })
        };
        dirs.iter().map(|dir| files(self, dir, tests).filter_map(facts).collect()).collect()
    }

    fn follow_listing(&mut self, dir: &Path, listing: Arc<Listing>) -> &Folder {
        let folder = self.folders.entry(dir.into()).or_default();
        folder.used = true;
        if !Arc::ptr_eq(&folder.listing, &listing) {
            let old = std::mem::replace(&mut folder.listing, listing);
            let mut known: HashMap<_, _> =
                old.go_files.iter().zip(folder.files.drain(..)).collect();
            let unread = |name| GoFile {
                path: dir.join(name).into(),
                content: Content::Unread,
                stamp: None,
                suspect: true,
            };
            let files = folder.listing.go_files.iter();
            folder.files =
                files.map(|name| known.remove(name).unwrap_or_else(|| unread(name))).collect();
        }
        folder
    }

    /// The files of `dir` that belong to a build.
    pub fn choose(&self, dir: &Path, choice: Choice<'_>) -> Chosen {
        let mut chosen = Chosen::default();
        let Some(folder) = self.folders.get(dir.as_os_str()) else { return chosen };
        for (_, file) in
            folder.listing.go_files.iter().zip(&folder.files).filter(|it| choice.fits(it.0))
        {
            if !choice.tags.variation().tags.is_empty() && self.scripts.contains(&file.path) {
                continue;
            }
            let problem = |message: String| Diagnostic::problem(message).in_file(&*file.path);
            match &file.content {
                Content::Unread | Content::Gone => {}
                Content::Unreadable(why) => chosen.problems.push(unreadable(&file.path, why)),
                Content::Read(header, parsed) => match (header.includes(choice.tags), parsed) {
                    (Ok(true), Some(parsed)) if is_built(parsed, choice.tags.has("cgo")) => {
                        chosen
                            .files
                            .push(SourceFile { path: file.path.clone(), parsed: parsed.clone() });
                    }
                    (Ok(_), _) => {}
                    (Err((line, fault)), _) => {
                        chosen.problems.push(problem(fault.to_string()).at(line, 1))
                    }
                },
            }
        }
        chosen
    }

    /// Reads again each known file of `dirs` that has changed, if it `is_wanted`.
    pub fn refresh<'a>(
        &mut self,
        dirs: impl Iterator<Item = &'a Path>,
        is_wanted: impl Fn(&Path) -> bool,
    ) -> Staleness {
        let mut jobs = Vec::new();
        for dir in dirs {
            let files =
                self.folders.get_mut(dir.as_os_str()).into_iter().flat_map(|it| &mut it.files);
            for (index, file) in files.enumerate() {
                if !matches!(file.content, Content::Unread) && is_wanted(&file.path) {
                    file.suspect = true;
                    jobs.push((dir, index, Parse::AsBefore));
                }
            }
        }
        self.run(jobs)
    }

    fn run(&mut self, jobs: Vec<Job<'_>>) -> Staleness {
        let now = SystemTime::now();
        let fetch = |&(dir, index, parse): &Job<'_>| {
            self.reader.fetch(&self.folders[dir.as_os_str()].files[index], parse)
        };
        let fetched: Vec<_> = match rayon::current_thread_index() {
            // Short runs, since a single generated file can outweigh a hundred others.
            Some(_) => jobs.par_iter().with_max_len(8).map(fetch).collect(),
            // A refresh runs outside the workers, as it nearly always finds one file changed.
            None => jobs.iter().map(fetch).collect(),
        };
        let mut staleness = Staleness::Current;
        for ((dir, index, _), fetched) in jobs.into_iter().zip(fetched) {
            let Some(folder) = self.folders.get_mut(dir.as_os_str()) else { continue };
            folder.files[index].suspect = false;
            if let Some((stamp, content)) = fetched {
                folder.files[index].stamp = stamp.filter(|stamp| stamp.is_settled(now));
                staleness = staleness.max(folder.replace(index, content, &mut self.moved));
            }
        }
        staleness
    }
}

fn unreadable(path: &Path, why: &str) -> Diagnostic {
    Diagnostic::problem(format!("cannot read the file: {why}")).in_file(path)
}

fn is_built(file: &ParsedFile, cgo: bool) -> bool {
    (cgo || !file.imports_c) && file.package_name() != Some("documentation")
}

impl Folder {
    /// A file that declares what it did keeps its old parse, which is what builds were linked from.
    fn replace(&mut self, index: usize, new: Content, moved: &mut MovedFiles) -> Staleness {
        let file = &self.files[index];
        match (&file.content, &new) {
            (Content::Read(was, Some(old)), Content::Read(is, Some(new)))
                if was == is && old.declares_the_same(new) && !self.may_report_clause(old, new) =>
            {
                if moved.get(&file.path).unwrap_or(old) == new {
                    return Staleness::Current;
                }
                Arc::make_mut(moved).insert(file.path.clone(), new.clone());
                return Staleness::Positions;
            }
            (Content::Read(was, old), Content::Read(is, new))
                if was == is && moved.get(&file.path).or(old.as_ref()) == new.as_ref() =>
            {
                return Staleness::Current;
            }
            (Content::Unreadable(was), Content::Unreadable(is)) if was == is => {
                return Staleness::Current;
            }
            (Content::Gone, Content::Gone) => return Staleness::Current,
            _ => {}
        }
        if moved.contains_key(&file.path) {
            Arc::make_mut(moved).remove(&file.path);
        }
        let is_built_alike = matches!(
            (&file.content, &new),
            (Content::Read(was, Some(old)), Content::Read(is, Some(new)))
                if was == is && old.import_paths().eq(new.import_paths())
        );
        self.files[index].content = new;
        if is_built_alike { Staleness::Declarations } else { Staleness::Files }
    }

    /// Two packages in one folder are reported at a package clause, with its line as first read.
    fn may_report_clause(&self, old: &ParsedFile, new: &ParsedFile) -> bool {
        fn tested(file: &ParsedFile) -> Option<&str> {
            file.package_name().map(|name| name.strip_suffix("_test").unwrap_or(name))
        }
        let is_other = |it: &GoFile| matches!(&it.content, Content::Read(_, Some(it)) if tested(it) != tested(new));
        old.package != new.package && self.files.iter().any(is_other)
    }
}

impl GoFile {
    fn needs_reading(&self, parse: Parse<'_>) -> bool {
        self.suspect || self.awaits_parse(parse)
    }

    fn awaits_parse(&self, parse: Parse<'_>) -> bool {
        matches!(&self.content, Content::Read(header, None) if parse.is_due(header))
    }
}

#[derive(Debug)]
struct Reader {
    keep: Keep,
    fs: Arc<dyn FileSystem>,
    /// One for each thread at work, kept until the load ends.
    buffers: Mutex<Vec<Vec<u8>>>,
    progress: Progress,
}

impl Reader {
    /// The file's stamp and content, unless what is known of it still holds and is enough.
    fn fetch(&self, file: &GoFile, parse: Parse<'_>) -> Option<(Option<FileStamp>, Content)> {
        self.progress.0.files.fetch_add(1, Relaxed);
        let is_enough = !file.awaits_parse(parse);
        if is_enough && file.stamp.is_some() && self.fs.stamp(&file.path) == file.stamp {
            return None;
        }
        let is_wanted = |header: &Header| match &file.content {
            Content::Read(known, Some(_)) if known == header => true,
            _ => parse.is_due(header),
        };
        let buffers = || self.buffers.lock().unwrap_or_else(PoisonError::into_inner);
        let mut buffer = buffers().pop().unwrap_or_default();
        let fetched = self.parse(&file.path, &mut buffer, is_wanted).unwrap_or_else(|error| {
            // A file that was deleted since its folder was listed is no fault; a dangling link is.
            match error.kind() == io::ErrorKind::NotFound && !self.fs.is_symlink(&file.path) {
                true => (None, Content::Gone),
                false => (None, Content::Unreadable(error.to_string())),
            }
        });
        buffers().push(buffer);
        Some(fetched)
    }

    fn parse(
        &self,
        path: &Path,
        buffer: &mut Vec<u8>,
        is_wanted: impl Fn(&Header) -> bool,
    ) -> io::Result<(Option<FileStamp>, Content)> {
        let OpenFile { reader, len, stamp } = self.fs.open(path)?;
        let len = usize::try_from(len).unwrap_or(usize::MAX);
        let mut text = Text { reader, buffer, filled: 0 };
        let early = Header::read(text.up_to(len.min(FIRST_READ))?, len <= FIRST_READ);
        if len > MAX_FILE_BYTES && early.as_ref().is_none_or(&is_wanted) {
            return Err(io::Error::other(format!("it has more than {MAX_FILE_BYTES} bytes")));
        }
        let header = match early {
            None => Header::read(text.up_to(len)?, true).ok_or(io::ErrorKind::UnexpectedEof)?,
            Some(header) => header,
        };
        let mut parsed = None;
        if is_wanted(&header) {
            self.progress.0.parsed.fetch_add(1, Relaxed);
            parsed = Some(Arc::new(parse_file(text.up_to(len)?, self.keep)));
        }
        Ok((stamp, Content::Read(header, parsed)))
    }
}

/// The start of a file, in a buffer that stays initialised from one file to the next.
struct Text<'a> {
    reader: Box<dyn Read + 'a>,
    buffer: &'a mut Vec<u8>,
    filled: usize,
}

impl Text<'_> {
    /// The first `len` bytes, or fewer if the file has shrunk. Knowing the length saves the read
    /// that would find the end.
    fn up_to(&mut self, len: usize) -> io::Result<&[u8]> {
        if self.buffer.len() < len {
            self.buffer.reserve_exact(len - self.buffer.len());
            self.buffer.resize(len, 0);
        }
        while self.filled < len {
            match self.reader.read(&mut self.buffer[self.filled..len]) {
                Ok(0) => break,
                Ok(count) => self.filled += count,
                Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
                Err(error) => return Err(error),
            }
        }
        Ok(&self.buffer[..self.filled])
    }
}
