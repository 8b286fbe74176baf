//go:build table

package main

import "unsafe"

// With this tag, and -ldflags=-checklinkname=0, the program prints its own table of itabs: the
// hashes of the interface and the type, and the address of the first method.

type descriptor struct {
	size, ptrdata uintptr
	hash          uint32
}

type itab struct {
	inter, concrete *descriptor
	hash            uint32
	first           uintptr
}

//go:linkname table runtime.itabTable
var table *struct {
	size, count uintptr
	entries     [1]*itab
}

func init() {
	atStart = func() {
		for _, it := range unsafe.Slice(&table.entries[0], table.size) {
			if it != nil {
				println(it.inter.hash, it.concrete.hash, uint64(it.first))
			}
		}
	}
}
