//! After any edits, an updated snapshot answers as a fresh load does.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use itab_core::source::fs::{Disk, FileSystem};
use itab_core::source::{Changes, Config, Watch};
use itab_core::workspace::Workspace;

use super::answers::answers;
use super::edits::{Effect, Project};
use super::memory::{Entries, Entry, Memory};

const STEPS: usize = 20;

/// How many updates gave no snapshot, one with the same table, and one with another.
type Outcomes = [usize; 3];

/// The paths at which the two differ, but none that is under another.
fn differences(old: &Entries, new: &Entries) -> Vec<PathBuf> {
    let all = BTreeSet::from_iter(old.0.keys().chain(new.0.keys()));
    let mut paths = Vec::from_iter(all.into_iter().filter(|it| old.0.get(*it) != new.0.get(*it)));
    paths.dedup_by(|path, earlier| path.starts_with(earlier));
    paths.into_iter().cloned().collect()
}

fn save_to_disk(entries: &Entries, root: &Path) {
    let _ = fs::remove_dir_all(root).or_else(|_| fs::remove_file(root));
    for (path, entry) in entries.0.iter().filter(|(path, _)| path.starts_with(root)) {
        match entry {
            Entry::Folder => fs::create_dir(path).unwrap(),
            Entry::File(text, _) => fs::write(path, text).unwrap(),
            Entry::Link(target) => std::os::unix::fs::symlink(target, path).unwrap(),
        }
    }
}

fn config(root: &Path, seed: u64) -> Config {
    let settings = "GOOS= GOARCH= PATH= GOENV=off GOFLAGS= GOWORK= GO111MODULE= CGO_ENABLED=0 \
        GOROOT=$ROOT/go GOMODCACHE=$ROOT/cache";
    let env = settings.split(' ').filter_map(|it| it.split_once('='));
    let env = env.map(|(name, it)| (name.into(), it.replace("$ROOT", root.to_str().unwrap())));
    let config = Config { dir: root.join("m"), env: env.collect(), ..Config::default() };
    match seed % 4 {
        0 => Config { patterns: vec!["./...".into()], tests: true, ..config },
        1 => Config { patterns: vec!["./a".into()], ..config },
        _ => config,
    }
}

/// What a watcher of single folders would say of changes at `paths`.
fn events(watch: &Watch, paths: Vec<PathBuf>, on_disk: bool) -> Changes {
    let is_heard = |path: &PathBuf| match on_disk {
        true => watch.concerns(path),
        false => path.ancestors().take(2).any(|it| watch.folders.contains(it)),
    };
    // A watch on a link hears of its target, under the link's name.
    let links = watch.folders.iter().filter(|it| it.ends_with("linked"));
    let always = watch.unwatched.iter().chain(links).cloned();
    Changes::Paths(paths.into_iter().filter(is_heard).chain(always).collect())
}

fn follow_edits(seed: u64, on_disk: bool, outcomes: &mut Outcomes) {
    let folder = tempfile::Builder::new().prefix("itab").tempdir().unwrap();
    let root = folder.path().canonicalize().unwrap();
    let (mut project, memory) = (Project::new(&root, seed), Arc::new(Memory::default()));
    let fs: Arc<dyn FileSystem> = if on_disk { Arc::new(Disk) } else { memory.clone() };
    let save = |entries: &Entries, paths: &[PathBuf]| match on_disk {
        true => paths.iter().for_each(|path| save_to_disk(entries, path)),
        false => memory.0.write().unwrap().clone_from(entries),
    };
    let open = || Workspace::with_file_system(config(&root, seed), fs.clone());

    save(&project.entries, std::slice::from_ref(&root));
    let mut workspace = open();
    let mut snapshot = workspace.load().unwrap();
    let (mut watch, mut rng) = (Watch::default(), fastrand::Rng::with_seed(seed));
    let (mut story, mut had_failed) = (String::new(), false);
    for step in 0..STEPS {
        watch = workspace.new_watch().unwrap_or(watch);
        let before = project.entries.clone();
        let edits = Vec::from_iter((0..[1, 1, 1, 3][rng.usize(..4)]).map(|_| project.edit()));
        let paths = differences(&before, &project.entries);
        save(&project.entries, &paths);
        let changes = if rng.bool() { Changes::Editable } else { events(&watch, paths, on_disk) };
        story += &format!("{edits:?} as {changes:?}\n").replace(root.to_str().unwrap(), "");

        let (updated, fresh) = match (workspace.update(&snapshot, &changes), open().load()) {
            (Ok(updated), Ok(fresh)) => (updated, fresh),
            (updated, fresh) => {
                let [updated, fresh] = [updated.err(), fresh.err()].map(|it| format!("{it:?}"));
                assert_eq!(updated, fresh, "seed {seed}\n{story}");
                had_failed = true;
                continue;
            }
        };
        let effect = match &updated {
            None => Effect::Nothing,
            Some(updated) if updated.shares_table_with(&snapshot) => Effect::KeepsTable,
            Some(_) => Effect::Anything,
        };
        let allowed = edits.iter().map(|(_, effect)| *effect).max().unwrap();
        assert!(
            std::mem::take(&mut had_failed) || effect <= allowed,
            "{effect:?}: seed {seed}\n{story}"
        );
        outcomes[effect as usize] += 1;

        snapshot = updated.unwrap_or(snapshot);
        let [ours, theirs] = [&snapshot, &fresh].map(|it| answers(it, step));
        let at = (0..).find(|&at| ours.get(at) != theirs.get(at) || at == ours.len()).unwrap();
        assert_eq!(ours.get(at), theirs.get(at), "updated and fresh, of seed {seed}\n{story}");
    }
}

fn follow_seeds(seeds: std::ops::Range<u64>, on_disk: bool) {
    let mut outcomes = Outcomes::default();
    seeds.for_each(|seed| follow_edits(seed, on_disk, &mut outcomes));
    let least = outcomes.iter().sum::<usize>() / 20;
    assert!(outcomes.iter().all(|&count| count > least), "{outcomes:?}");
}

#[test]
fn random_edits_leave_each_snapshot_equal_to_a_fresh_load() {
    follow_seeds(0..8, false);
}

#[test]
fn so_do_edits_on_disk() {
    follow_seeds(101..104, true);
}

#[test]
#[ignore = "slow without optimisation"]
fn so_do_many_more() {
    follow_seeds(1000..1300, false);
}
