package main

import (
	"log"
	"slices"
	"unsafe"
)

// warmupRounds fill the per-site cache, which grows at random.
const warmupRounds = 8

// assertAll holds the one x.(I) site that is measured.
//
//go:noinline
func assertAll(stream []pair) (positive int) {
	for _, p := range stream {
		if _, ok := values[p.typ].(I0); ok {
			positive++
		}
	}
	return positive
}

// dynamicTypes pairs I0 with *pairs types, taking every stride-th one: half of
// them implement I0 with stride 1, and all of them with stride 2.
func dynamicTypes(stride int) []pair {
	if *pairs < 1 || *pairs*stride > len(values) {
		log.Fatalf("-pairs must be between 1 and %d", len(values)/stride)
	}
	all := make([]pair, *pairs)
	for k := range all {
		all[k].typ = uint16(k * stride)
	}
	return all
}

// assert times x.(I0) at one site.
func assert(stride int) {
	all := dynamicTypes(stride)
	stream := sample(all, 0)
	for range warmupRounds {
		assertAll(stream)
	}
	bestOfStreams(*name, all, assertAll)
}

// converted receives the results of convertAll, so that they are really made.
var converted iface

// convertAll converts each value to its interface, which it implements.
//
//go:noinline
func convertAll(stream []pair) int {
	var last iface
	for _, p := range stream {
		e := (*eface)(unsafe.Pointer(&values[p.typ]))
		last = iface{assertE2I(interfaces[p.iface], e.typ), e.data}
	}
	converted = last
	return len(stream)
}

// assertEach asserts with no site cache.
//
//go:noinline
func assertEach(stream []pair) (positive int) {
	for _, p := range stream {
		e := (*eface)(unsafe.Pointer(&values[p.typ]))
		if assertE2I2(interfaces[p.iface], e.typ) != nil {
			positive++
		}
	}
	return positive
}

// withoutSites times conversions and assertions whose interface is known only
// at run time.
func withoutSites(all []pair) {
	check(assertEach(all), countPositive(all))
	bestOfStreams("assert_no_site", all, assertEach)
	isNegative := func(p pair) bool { return !p.implements() }
	bestOfStreams("convert", slices.DeleteFunc(all, isNegative), convertAll)
}

// callEach counts the calls that reach the right type's method.
//
//go:noinline
func callEach(receivers []I0, stream []pair) (right int) {
	for _, p := range stream {
		if receivers[p.typ].Flush() == int(p.typ) {
			right++
		}
	}
	return right
}

// call times a method call through I0, on *pairs dynamic types.
func call() {
	all, receivers := dynamicTypes(2), make([]I0, len(values))
	for _, p := range all {
		receivers[p.typ] = values[p.typ].(I0)
	}
	bestOfStreams("call", all, func(stream []pair) int { return callEach(receivers, stream) })
}
