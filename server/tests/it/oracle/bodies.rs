//! Random valid functions, whose few names hide each other in every kind of scope.

use fastrand::Rng;

const DECLARATIONS: &str = "package m
type A interface{ A() }
type B interface{ B() }
type Getter[T any] interface{ Get() T }
type Box[T any] struct{ v T; next *Box[T] }
func (b Box[U]) Get() U { return b.v }
type Outer[T any] struct{ *Box[T] }
type List[T any] []T
type Host[T any] int
func id[T any](v T) T { return v }
func pair[T any](v T) (int, T) { return 0, v }
func head[S ~[]E, E any](s S) E { return s[0] }
func last[T any](all ...T) T { return all[0] }
func get[T any](g Getter[T]) T { return g.Get() }
func recv[T any](c <-chan T) T { return <-c }
func apply[T, R any](v T, f func(T) R) R { return f(v) }
func seq[T any](v T) func(func(int, T) bool) { return nil }
var a A
var b = id[B](nil)
var _, c = pair(error(nil))
";

const NAMES: [&str; 3] = ["a", "b", "c"];
const TYPES: [&str; 6] = ["A", "B", "error", "any", "Getter[P]", "interface{ m() }"];

/// Each has the type `$T`, given that `$e` has.
const EXPRESSIONS: &[&str] = &[
    "id($e)",
    "id[$T]($e)",
    "head(List[$T]{$e})",
    "last($e, nil)",
    "last([]$T{$e}...)",
    "get(Box[$T]{v: $e})",
    "recv(make(chan $T))",
    "apply(1, func(int) $T { return $e })",
    "(Outer[$T]{}).next.Get()",
    "(&Box[$T]{v: $e}).v",
    "Box[$T].Get(Box[$T]{})",
    "map[string]$T{`k`: $e}[``]",
    "append([]$T{}, $e)[1:][0]",
    "[...]$T{2: $e}[0]",
    "(*new($T))",
    "(<-make(chan $T))",
    "any($e).($T)",
    "func() (r $T) { return }()",
    "struct{ Box[$T] }{}.v",
];

/// Each declares `$v` as a `$T` for `$B`, and outside it hides nothing.
const STATEMENTS: &[&str] = &[
    "{\n$v := $e\n$B}",
    "{\nvar $v = $e\n$B}",
    "{\nvar (\nn, $v = pair($e)\n)\nn++\n$B}",
    "{\n$v, ok := map[int]$T{}[0]\n$v, n := nil, 1\n_, _ = ok, n\n$B}",
    "if $v := $e; $v != nil {\n$B}",
    "if false {\n} else if _, $v := pair($e); true {\n} else {\n$B}",
    "for $v := $e; ; {\n$B}",
    "for _, $v := range []$T{$e} {\n$B}",
    "for $v := range make(chan $T) {\n$B}",
    "for _, $v := range seq($e) {\n$B}",
    "for i := range 3 {\ni <<= 1\n$v := $e\n$B}",
    "switch $v := any($e).(type) {\ncase nil, int:\ncase $T:\n$B}",
    "switch $v := $e.(type) {\ncase nil:\n$Bdefault:\n}",
    "switch $v := $e; {\ncase true:\nfallthrough\ndefault:\n$B}",
    "select {\ncase $v := <-make(chan $T):\n$B}",
    "defer func($v $T) {\n$B}($e)",
    "_ = func(all ...$T) ($v $T) {\n$L:\nfor range all {\nbreak $L\n}\n$Breturn\n}",
    "{\ntype holder struct{ f $T }\nconst n = len(`ab`)\n$v := [n]holder{}[0].f\n_ = any(0).([n]holder)\n$B}",
];

pub fn random_program(seed: u64) -> String {
    let mut generator = Generator { random: Rng::with_seed(seed), labels: 0 };
    let mut source = DECLARATIONS.to_owned();
    for index in 0..100 {
        let header = match index % 2 {
            0 => format!("F{index}[P any]"),
            _ => format!("(Host[P]) M{index}"),
        };
        source += &format!("func {header}() {{\n{}}}\n", generator.block(["A", "B", "error"], 3));
    }
    source
}

/// The type of each of [`NAMES`].
type Scope = [&'static str; 3];

struct Generator {
    random: Rng,
    labels: usize,
}

impl Generator {
    fn expression(&mut self, ty: &str, scope: Scope, depth: u32) -> String {
        if depth == 0 || self.random.bool() {
            let fitting = NAMES.iter().zip(scope).find(|(_, its)| *its == ty);
            return fitting.map_or(format!("({ty})(nil)"), |(name, _)| name.to_string());
        }
        let form = self.random.choice(EXPRESSIONS).unwrap().replace("$T", ty);
        format!("({})", form.replace("$e", &self.expression(ty, scope, depth - 1)))
    }

    fn block(&mut self, scope: Scope, depth: u32) -> String {
        let mut block = String::new();
        for _ in 0..2 {
            let (ty, name) = (self.random.choice(TYPES).unwrap(), self.random.usize(..NAMES.len()));
            if depth > 0 {
                let mut inner = scope;
                inner[name] = ty;
                self.labels += 1;
                let form = self.random.choice(STATEMENTS).unwrap().replace("$T", ty);
                let form =
                    form.replace("$L", &format!("L{}", self.labels)).replace("$v", NAMES[name]);
                let form = form.replace("$e", &self.expression(ty, scope, 2));
                let body = format!("_ = {}.(any)\n{}", NAMES[name], self.block(inner, depth - 1));
                block += &(form.replace("$B", &body) + "\n");
            }
            block += &format!("_ = {}.({ty})\n", self.expression(scope[name], scope, 3));
        }
        block
    }
}
