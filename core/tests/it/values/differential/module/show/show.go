// Package show prints what an operation gives. show.rs prints the same.
package show

import (
	"fmt"
	"math"
	"reflect"
	"strings"
)

// Value gives the dynamic type of x and its content.
func Value(x any) string { return dynamic(reflect.ValueOf(x)) }

// Method is the body of every method that is called.
func Method(name string, receiver any) string { return name + " on " + Value(receiver) }

// Run prints one line: the result of op, or its panic.
func Run(op func() string) {
	defer func() {
		if failure := recover(); failure != nil {
			fmt.Println("panic:", failure)
		}
	}()
	fmt.Println(op())
}

func dynamic(v reflect.Value) string {
	if !v.IsValid() {
		return "nil"
	}
	return v.Type().String() + " " + content(v)
}

func content(v reflect.Value) string {
	switch v.Kind() {
	case reflect.Interface:
		return dynamic(v.Elem())
	case reflect.Struct:
		return parts(v.NumField(), func(i int) string {
			if v.Type().Field(i).Name == "_" {
				return "_"
			}
			return content(v.Field(i))
		})
	case reflect.Array:
		return parts(v.Len(), func(i int) string { return content(v.Index(i)) })
	case reflect.Pointer:
		if v.IsNil() {
			return "nil"
		}
		return "&" + content(v.Elem())
	case reflect.Slice, reflect.Map, reflect.Chan, reflect.Func:
		return fmt.Sprint(v.IsNil())
	case reflect.Float32, reflect.Float64:
		return float(v.Float())
	case reflect.Complex64, reflect.Complex128:
		return float(real(v.Complex())) + "+" + float(imag(v.Complex()))
	case reflect.String:
		return v.String()
	case reflect.Bool:
		return fmt.Sprint(v.Bool())
	}
	if v.CanInt() {
		return fmt.Sprint(v.Int())
	}
	return fmt.Sprint(v.Uint())
}

func float(f float64) string {
	if math.IsNaN(f) {
		return "NaN"
	}
	return fmt.Sprintf("%x", math.Float64bits(f))
}

func parts(n int, part func(int) string) string {
	texts := make([]string, n)
	for i := range texts {
		texts[i] = part(i)
	}
	return "{" + strings.Join(texts, ", ") + "}"
}
