//! The types, interfaces and key streams of `peers/go-getitab`.

use std::sync::Arc;

use itab_core::types::{Builder, Declarations, Field, Method, Package, Receiver, TypeId};

use super::Result;

/// Operations per thread per round.
pub const STREAM_LEN: usize = 1 << 21;

const TYPES: usize = 2000;
const INTERFACES: usize = 750;
const SHARED: [&str; 6] = ["Close", "Flush", "Len", "Read", "Reset", "Write"];
const BY_PARITY: [[&str; 2]; 2] = [["Marshal", "Size"], ["Scan", "Value"]];

/// Pointer types with eight methods, and interfaces with three.
pub struct Program {
    pub declarations: Arc<Declarations>,
    /// The signature of every method.
    pub signature: TypeId,
    pub types: [TypeId; TYPES],
    pub interfaces: [TypeId; INTERFACES],
}

impl Program {
    pub fn declare() -> Result<Program> {
        let mut builder = Builder::default();
        let main = builder.add_package(Package::new("main", "main"));
        let signature = builder.func(&[], &[TypeId::INT])?;
        let method = |builder: &Builder, name| Method { name: builder.name(main, name), signature };
        let body = builder.structure([Field::new(builder.name(main, "_"), TypeId::INT)])?;

        let mut types = [TypeId::ANY; TYPES];
        for (t, pointer) in types.iter_mut().enumerate() {
            let named = builder.declare(main, &format!("T{t}"))?;
            builder.define(named, body)?;
            for name in SHARED.into_iter().chain(BY_PARITY[t % 2]) {
                builder.add_method(named, Receiver::Pointer, method(&builder, name))?;
            }
            *pointer = builder.pointer(named)?;
        }
        let mut interfaces = [TypeId::ANY; INTERFACES];
        for (i, named) in interfaces.iter_mut().enumerate() {
            *named = builder.declare(main, &format!("I{i}"))?;
            let methods = methods_of_interface(i).map(|name| method(&builder, name));
            builder.define(*named, builder.interface(methods)?)?;
        }
        Ok(Program { declarations: builder.finish()?, signature, types, interfaces })
    }

    #[inline]
    pub fn ids(&self, pair: Pair) -> (TypeId, TypeId) {
        (self.types[usize::from(pair.ty)], self.interfaces[usize::from(pair.interface)])
    }
}

fn methods_of_interface(i: usize) -> [&'static str; 3] {
    let a = i / 2 % SHARED.len();
    let b = (a + 1 + i / 12 % (SHARED.len() - 1)) % SHARED.len();
    [SHARED[a], SHARED[b], BY_PARITY[i % 2][i / 60 % 2]]
}

/// Indexes into a [`Program`]'s types and interfaces.
#[derive(Clone, Copy)]
pub struct Pair {
    pub ty: u16,
    pub interface: u16,
}

impl Pair {
    pub fn has_itab(self) -> bool {
        self.ty % 2 == self.interface % 2
    }
}

/// How many pairs of `stream` have an itab.
pub fn count_positive(stream: &[Pair]) -> usize {
    stream.iter().filter(|pair| pair.has_itab()).count()
}

/// The first types crossed with the first interfaces.
#[derive(Clone, Copy)]
pub struct Grid {
    pub types: usize,
    pub interfaces: usize,
}

/// The last fills a table to 72%, just short of growing. The one before fills it to 48%.
pub const GRIDS: [Grid; 4] = [
    Grid { types: 50, interfaces: 20 },
    Grid { types: 500, interfaces: 200 },
    Grid { types: 2000, interfaces: 500 },
    Grid { types: 2000, interfaces: 750 },
];

impl Grid {
    pub fn size(self) -> usize {
        self.types * self.interfaces
    }

    fn at(self, k: usize) -> Pair {
        Pair { ty: (k / self.interfaces) as u16, interface: (k % self.interfaces) as u16 }
    }

    /// Every pair once, in random order.
    pub fn shuffled(self) -> Vec<Pair> {
        let mut pairs: Vec<Pair> = (0..self.size()).map(|k| self.at(k)).collect();
        let mut random = SplitMix64(0);
        for k in (1..pairs.len()).rev() {
            pairs.swap(k, random.below(k + 1));
        }
        pairs
    }
}

/// `count` distinct pairs, drawn from all types and all interfaces.
pub fn sparse(count: usize) -> Vec<Pair> {
    Grid { types: TYPES, interfaces: INTERFACES }.shuffled()[..count].to_vec()
}

/// The first interface with `count` types, taking every `stride`th: half of them implement it with
/// a stride of 1, and all of them with a stride of 2.
pub fn dynamic_types(count: usize, stride: usize) -> Vec<Pair> {
    (0..count).map(|k| Pair { ty: (k * stride) as u16, interface: 0 }).collect()
}

/// One thread's stream, drawn uniformly with replacement.
pub fn sample(from: &[Pair], thread: usize) -> Vec<Pair> {
    let mut random = SplitMix64(thread as u64 + 1);
    (0..STREAM_LEN).map(|_| from[random.below(from.len())]).collect()
}

/// The generator that the Go program uses, so that both see the same streams.
struct SplitMix64(u64);

impl SplitMix64 {
    fn below(&mut self, n: usize) -> usize {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let z = (self.0 ^ self.0 >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let z = (z ^ z >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
        ((z ^ z >> 31) % n as u64) as usize
    }
}
