//! Chooses platforms and tags until every file of the user's is in some build.

use std::collections::{BTreeMap, BTreeSet};

use foldhash::HashMap;

use super::combinations::combinations;
use crate::source::{Config, Constraint, FileFacts, SourceFile, Tags, Variation};
use crate::types::PackageId;

/// Go gives this tag no meaning, but by custom nobody ever sets it.
const IGNORE: &str = "ignore";

/// Among several systems that would do, these are tried first.
const COMMON_SYSTEMS: [&str; 4] = ["linux", "windows", "darwin", "freebsd"];

/// Every setting of so many tags is tried. Beyond that, only the one that the constraint suggests.
const MAX_SEARCHED_TAGS: usize = 8;

/// The builds that one set of modules needs besides its first, each with its scripts: files that
/// are a program of their own.
pub(super) type Plan = BTreeMap<Variation, Vec<(PackageId, Vec<SourceFile>)>>;

/// A `GOOS`, and perhaps a `GOARCH`.
#[derive(Clone, Debug)]
pub(super) struct Platform {
    pub os: String,
    pub arch: Option<String>,
}

impl Platform {
    pub fn parse(text: &str) -> Platform {
        let (os, arch) = text.split_once('/').map_or((text, None), |(os, arch)| (os, Some(arch)));
        Platform { os: os.into(), arch: arch.or(only_architecture(os)).map(String::from) }
    }
}

fn only_architecture(os: &str) -> Option<&'static str> {
    match os {
        "js" | "wasip1" => Some("wasm"),
        "aix" => Some("ppc64"),
        "zos" => Some("s390x"),
        _ => None,
    }
}

/// Finds a build for each constraint.
pub(super) struct Planner {
    first: Tags,
    /// The platforms that may be used, in order of preference, with no tags of their own.
    platforms: Vec<Tags>,
    /// Those that the user asked for, which get a build whatever the files are.
    asked: Vec<Variation>,
    may_set_tags: bool,
    solved: HashMap<Constraint, Option<Variation>>,
}

impl Planner {
    pub fn new(config: &Config, first: &Tags) -> Planner {
        let Variation { os: first_os, arch: first_arch, .. } = first.variation();
        let asked: Vec<Platform> = config.platforms.iter().map(|it| Platform::parse(it)).collect();
        let is_allowed = |os: &str, arch: &str| match &asked[..] {
            [] => [("GOOS", os == first_os), ("GOARCH", arch == first_arch)]
                .iter()
                .all(|&(name, same)| same || config.var(name).is_empty()),
            _ => asked.iter().any(|it| it.os == os && it.arch.as_ref().is_none_or(|it| it == arch)),
        };
        let mut pairs: Vec<(&str, &str)> = (first.systems().iter())
            .flat_map(|os| first.architectures().iter().map(move |arch| (&**os, &**arch)))
            .filter(|&(os, arch)| {
                only_architecture(os).map_or(arch != "wasm", |only| only == arch)
                    && is_allowed(os, arch)
            })
            .collect();
        let usual_arch = if first_arch == "wasm" { "amd64" } else { first_arch };
        pairs.sort_by_key(|&(os, arch)| {
            let is_usual = arch == only_architecture(os).unwrap_or(usual_arch);
            let rank =
                COMMON_SYSTEMS.iter().position(|&it| it == os).unwrap_or(COMMON_SYSTEMS.len());
            (!is_usual, os != first_os, rank, !matches!(arch, "amd64" | "arm64"))
        });
        let variation = |(os, arch): (&str, &str)| Variation {
            os: os.into(),
            arch: arch.into(),
            tags: Vec::new(),
        };
        let others = pairs.into_iter().map(|pair| first.varied(variation(pair)));
        Planner {
            first: first.clone(),
            platforms: [first.clone()].into_iter().chain(others).collect(),
            asked: asked
                .iter()
                .map(|it| variation((&it.os, it.arch.as_deref().unwrap_or(usual_arch))))
                .collect(),
            may_set_tags: config.tags.is_empty(),
            solved: HashMap::default(),
        }
    }

    pub fn asked(&self) -> &[Variation] {
        &self.asked
    }

    /// The builds in which the files of `folders` are, the first one included.
    pub fn plan(&mut self, folders: Vec<(PackageId, Vec<FileFacts>)>) -> Plan {
        let given = self.asked.iter().chain([self.first.variation()]);
        let mut plan: Plan = given.map(|variation| (variation.clone(), Vec::new())).collect();
        for (folder, files) in folders {
            let solve = |facts: FileFacts| Some((self.solve(&facts.constraint)?, facts));
            let mut files: Vec<_> = files.into_iter().filter_map(solve).collect();
            files.retain(|(_, it)| it.file.parsed.package_name() != Some("documentation"));
            // The files that need the fewest tags say which package the folder holds.
            let plainest =
                files.iter().filter(|it| !is_ignored(&it.0) && it.1.file.parsed.package.is_some());
            let name = plainest
                .min_by_key(|it| (it.0.tags.len(), it.1.file.is_test()))
                .map(|it| tested_package(&it.1.file).to_owned());
            let mut scripts = BTreeMap::<_, Vec<SourceFile>>::new();
            let mut members = Vec::new();
            for (mut variation, facts) in files {
                let file = &facts.file;
                let is_stray =
                    file.parsed.package.is_some() && Some(tested_package(file)) != name.as_deref();
                if is_ignored(&variation) {
                    variation.tags.retain(|(tag, _)| tag != IGNORE);
                    scripts.insert((variation, Some(file.path.clone())), vec![facts.file]);
                } else if is_stray && !variation.tags.is_empty() {
                    scripts.entry((variation, None)).or_default().push(facts.file);
                } else {
                    members.push((variation, facts));
                }
            }
            let combined = combinations(&self.first, &self.asked, &members);
            for variation in members.into_iter().map(|it| it.0).chain(combined) {
                plan.entry(variation).or_default();
            }
            for ((variation, _), files) in scripts {
                plan.entry(variation).or_default().push((folder, files));
            }
        }
        plan
    }

    /// The build with the fewest tags, and then on the likeliest platform, in which it holds.
    fn solve(&mut self, constraint: &Constraint) -> Option<Variation> {
        if constraint.holds(&|tag| self.first.has(tag)) {
            return Some(self.first.variation().clone());
        }
        if let Some(known) = self.solved.get(constraint) {
            return known.clone();
        }
        let found = self.settings(constraint).into_iter().find_map(|tags| {
            self.platforms.iter().find_map(|platform| {
                let changed = tags.iter().filter(|(tag, holds)| platform.has(tag) != *holds);
                let tags = changed.map(|&(tag, holds)| (tag.to_owned(), holds)).collect();
                let varied = platform.varied(Variation { tags, ..platform.variation().clone() });
                constraint.holds(&|tag| varied.has(tag)).then(|| varied.variation().clone())
            })
        });
        self.solved.entry(constraint.clone()).or_insert(found).clone()
    }

    /// The ways to set the tags that `constraint` mentions, the smallest first.
    fn settings<'a>(&self, constraint: &'a Constraint) -> Vec<Vec<(&'a str, bool)>> {
        let (first, mut free) = (&self.first, BTreeSet::new());
        constraint.for_each_tag(true, &mut |tag, wanted| {
            let is_platform =
                first.systems().iter().chain(first.architectures()).any(|it| it == tag);
            if !is_platform
                && tag != "unix"
                && (self.may_set_tags || ["cgo", IGNORE].contains(&tag))
            {
                free.insert((tag, wanted));
            }
        });
        let free = Vec::from_iter(free);
        if free.len() > MAX_SEARCHED_TAGS {
            return vec![Vec::new(), free];
        }
        let subset = |mask: u32| {
            (0..free.len()).filter(|bit| mask >> bit & 1 == 1).map(|bit| free[bit]).collect()
        };
        let mut settings: Vec<Vec<_>> = (0..1 << free.len()).map(subset).collect();
        settings.sort_by_key(|tags| (tags.contains(&(IGNORE, true)), tags.len()));
        settings
    }
}

fn is_ignored(variation: &Variation) -> bool {
    variation.tags.iter().any(|(tag, holds)| tag == IGNORE && *holds)
}

fn tested_package(file: &SourceFile) -> &str {
    let name = file.parsed.package_name().unwrap_or_default();
    name.strip_suffix("_test").filter(|_| file.is_test()).unwrap_or(name)
}
