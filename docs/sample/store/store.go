// Package store keeps orders.
package store

type Order struct {
	Paid  bool
	Total int64
	Items []string
}

// MarshalJson is never called: encoding/json looks for MarshalJSON.
func (o Order) MarshalJson() ([]byte, error) { return nil, nil }

type Store interface {
	Get(id string) (Order, error)
	Put(id string, order Order) error
	Close() error
}

type Memory struct{ orders map[string]Order }

func (m Memory) Get(id string) (Order, error)     { return m.orders[id], nil }
func (m Memory) Put(id string, order Order) error { m.orders[id] = order; return nil }
func (m *Memory) Close() error                    { m.orders = nil; return nil }

// Cached had Store's methods until its Get changed.
type Cached struct{ Memory }

func (c Cached) Get(id string) (*Order, error) { return nil, nil }

// Logged passes every call on.
type Logged struct{ Store }
