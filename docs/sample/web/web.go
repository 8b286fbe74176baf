// Package web serves the shop.
package web

import "net/http"

// Recorder notes the status of a response.
type Recorder struct {
	http.ResponseWriter
	status int
}

func (r *Recorder) WriteHeader(status int) { r.status = status }

// Stream can also be flushed, or so its author thought.
type Stream struct{ http.ResponseWriter }

func (Stream) Flush() error { return nil }
