package store

type failing struct{ Store }
