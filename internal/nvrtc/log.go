package nvrtc

import "fmt"

// Log compiles source and returns the compiler's log: its warnings, and what ptxas reports of each
// function's registers, shared memory and spills. The cache keeps the log, and not the image.
func (c Cache) Log(source string, arch int) (string, error) {
	lib, err := find(installed(), requirement{arch: arch})
	if err != nil {
		return "", err
	}
	name := fmt.Sprintf("%s.nvrtc%d.%d.log", fileName(source, arch), lib.major, lib.minor)
	if log, ok := c.read(name); ok {
		return string(log), nil
	}
	_, log, err := compile(lib, source, append(options(arch), "--ptxas-options=-v"))
	if err == nil {
		c.keep(name, []byte(log))
	}
	return log, err
}
