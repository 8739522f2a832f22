// Package tests holds the tests that run whole pipelines on every back end, fused and unfused, and
// compare them with the case files and with the reference interpreter.
package tests
