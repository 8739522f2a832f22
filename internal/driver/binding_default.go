//go:build !gorgonia

package driver

// withBinding returns the Driver that this build uses for c.
func withBinding(c *cuda) Driver { return c }
