//! The words and method signatures that generated source is made of.
//!
//! In a signature, `base.` names the package that all others import, and `Entity` stands for the
//! package's own record type. No method shares its name with a type or a field.

pub const DOMAINS: &[&str] = &[
    "accounts", "audit", "billing", "cart", "catalog", "checkout", "coupons", "delivery", "fraud",
    "identity", "inventory", "ledger", "loyalty", "media", "messaging", "notify", "orders",
    "payments", "pricing", "quota", "refunds", "reports", "reviews", "routing", "search",
    "sessions", "shipping", "support", "tax", "tenants", "vendors", "warehouse",
];

pub const LAYERS: &[&str] = &["api", "store", "worker", "events", "client", "admin", "batch"];

pub const NOUNS: &[&str] = &[
    "Account", "Address", "Asset", "Balance", "Basket", "Campaign", "Charge", "Contract",
    "Customer", "Device", "Discount", "Document", "Invoice", "Job", "License", "Member", "Offer",
    "Order", "Parcel", "Payment", "Plan", "Policy", "Product", "Profile", "Receipt", "Region",
    "Shipment", "Ticket", "Token", "Transfer", "Voucher", "Webhook",
];

/// A kind of concrete type, with the methods that such types tend to have, commonest first.
pub struct Role {
    pub suffix: &'static str,
    /// The underlying type, unless it is a struct.
    pub underlying: Option<&'static str>,
    pub methods: &'static [&'static str],
}

const fn structure(suffix: &'static str, methods: &'static [&'static str]) -> Role {
    Role { suffix, underlying: None, methods }
}

pub const ROLES: &[Role] = &[
    structure("Store", &[
        "Get(ctx base.Context, id base.ID) (*Entity, error)",
        "Put(ctx base.Context, value *Entity) error",
        "Delete(ctx base.Context, id base.ID) error",
        "Count(ctx base.Context) (int64, error)",
        "List(ctx base.Context, page base.Page) ([]*Entity, error)",
        "Migrate(ctx base.Context, version int) error",
        "flushLocked() error",
    ]),
    structure("Cache", &[
        "Get(key string) ([]byte, bool)",
        "Set(key string, value []byte)",
        "Len() int",
        "Evict(keys ...string) int",
        "Stats() map[string]int64",
        "evictOldest()",
    ]),
    structure("Stream", &[
        "Read(p []byte) (n int, err error)",
        "Write(p []byte) (int, error)",
        "Flush() error",
        "Seek(offset int64, whence int) (int64, error)",
        "ReadAt(p []byte, offset int64) (int, error)",
    ]),
    structure("Service", &[
        "Start(ctx base.Context) error",
        "Stop(ctx base.Context) error",
        "Healthy() bool",
        "Done() <-chan struct{}",
        "Configure(options ...base.Option) error",
        "Stats() map[string]int64",
    ]),
    structure("Handler", &[
        "Handle(ctx base.Context, message *base.Message) error",
        "Topics() []string",
        "Retry(attempt int) (delay int64, again bool)",
        "OnError(report func(error))",
    ]),
    structure("Request", &[
        "Marshal() ([]byte, error)",
        "Unmarshal(data []byte) error",
        "Size() int",
        "Clone() *Entity",
        "isRequest()",
    ]),
    structure("Failure", &["Error() string", "Unwrap() error", "Temporary() bool", "Code() int"]),
    Role {
        suffix: "List",
        underlying: Some("[]*Entity"),
        methods: &["Len() int", "Less(i, j int) bool", "Swap(i, j int)"],
    },
    Role {
        suffix: "State",
        underlying: Some("uint8"),
        methods: &["String() string", "MarshalText() ([]byte, error)", "Code() int"],
    },
    Role {
        suffix: "Func",
        underlying: Some("func(base.Context, *base.Message) error"),
        methods: &["Handle(ctx base.Context, message *base.Message) error"],
    },
];

/// Methods that any type may have, each with the name of the interface that asks for it alone.
pub const COMMON_METHODS: &[(&str, &str)] = &[
    ("Closer", "Close() error"),
    ("Stringer", "String() string"),
    ("Validator", "Validate() error"),
    ("Resetter", "Reset()"),
    ("Namer", "Name() string"),
    ("Pinger", "Ping(ctx base.Context) error"),
    ("Releaser", "Close()"),
];

pub const INTERFACE_SUFFIXES: &[&str] = &["Backend", "Provider", "Source", "Port", "Driver"];

pub const FIELDS: &[(&str, &str)] = &[
    ("id", "base.ID"),
    ("title", "string"),
    ("created", "int64"),
    ("current", "*Entity"),
    ("pending", "[]*Entity"),
    ("byID", "map[base.ID]*Entity"),
    ("events", "chan *base.Message"),
    ("limit, retries", "int"),
    ("onChange", "func(*Entity) error"),
    ("checksum", "[32]byte"),
];

/// What package `base` declares beside its generated types. None of it is in the catalog.
pub const BASE_DECLARATIONS: &str = "\
type ID uint64

type Context interface {
	Cancelled() <-chan struct{}
	Value(key any) any
}

type Page struct{ Offset, Limit int }

type Message struct {
	Topic string
	Body  []byte
}

type Option func(settings map[string]any)
";
