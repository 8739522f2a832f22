// Package testenv lets tests skip when the machine lacks something that they need.
package testenv

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// Facility is something that not every machine has.
type Facility string

// The facilities, as WEFT_REQUIRE spells them.
const (
	GPU      Facility = "gpu"
	NVRTC    Facility = "nvrtc"
	Emulator Facility = "emulator"
	Spark    Facility = "spark"
)

// Required reports whether the comma-separated list in WEFT_REQUIRE names f.
func Required(f Facility) bool {
	return slices.Contains(strings.Split(os.Getenv("WEFT_REQUIRE"), ","), string(f))
}

// Need does nothing if missing is nil. Otherwise it skips the test with that reason, or fails it
// if f is required.
func Need(t testing.TB, f Facility, missing error) {
	t.Helper()
	if missing == nil {
		return
	}
	if Required(f) {
		t.Fatalf("WEFT_REQUIRE asks for %s: %v", f, missing)
	}
	t.Skipf("needs %s: %v", f, missing)
}

// Data returns the path of a file in the folder that WEFT_DATA names, and skips the test if that
// variable is not set.
func Data(t testing.TB, name string) string {
	t.Helper()
	dir := os.Getenv("WEFT_DATA")
	if dir == "" {
		t.Skip("WEFT_DATA does not name a folder of sample data")
	}
	return filepath.Join(dir, name)
}
