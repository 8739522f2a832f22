package nvrtc

import (
	"bytes"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
)

// Cache is a folder of compiled kernels, which any number of processes may share. The empty Cache
// keeps nothing.
//
// A file is named for its source, options and architecture, and not for NVRTC's version, so that
// a machine without NVRTC finds it. It holds a checksum and then the image.
type Cache string

// DefaultCache returns the folder that WEFT_CACHE names, or else one in the user's cache folder.
func DefaultCache() Cache {
	if dir := os.Getenv("WEFT_CACHE"); dir != "" {
		return Cache(dir)
	}
	dir, err := os.UserCacheDir()
	if err != nil {
		return ""
	}
	return Cache(filepath.Join(dir, "weft", "kernels"))
}

// Compile is the package's Compile, skipped if the cache has the image. A folder that cannot be
// written only costs time.
func (c Cache) Compile(source string, arch int) ([]byte, error) {
	name := fileName(source, arch)
	if image, ok := c.read(name); ok {
		return image, nil
	}
	image, err := Compile(source, arch)
	if err == nil {
		_ = c.write(name, image)
	}
	return image, err
}

// Fill makes sure that the cache has the image of source.
func (c Cache) Fill(source string, arch int) error {
	name := fileName(source, arch)
	if _, ok := c.read(name); ok {
		return nil
	}
	image, err := Compile(source, arch)
	if err != nil {
		return err
	}
	return c.write(name, image)
}

func fileName(source string, arch int) string {
	return fmt.Sprintf("%x%s", sha256.Sum256(fmt.Appendf(nil, "%q\n%s", options(arch), source)), extension(arch))
}

// checksum covers the name too, so that a file copied over another is not trusted.
func checksum(name string, image []byte) []byte {
	sum := sha256.Sum256(append([]byte(name), image...))
	return sum[:]
}

func (c Cache) read(name string) (image []byte, ok bool) {
	if c == "" {
		return nil, false
	}
	data, err := os.ReadFile(filepath.Join(string(c), name))
	if err != nil || len(data) <= sha256.Size {
		return nil, false
	}
	image = data[sha256.Size:]
	return image, bytes.Equal(data[:sha256.Size], checksum(name, image))
}

// write renames a whole file into place, so that no reader sees a part of one.
func (c Cache) write(name string, image []byte) error {
	if c == "" {
		return errors.New("there is no folder for the kernel cache: set WEFT_CACHE")
	}
	if err := os.MkdirAll(string(c), 0o755); err != nil {
		return err
	}
	f, err := os.CreateTemp(string(c), "partial-*")
	if err != nil {
		return err
	}
	defer os.Remove(f.Name())
	_, err = f.Write(append(checksum(name, image), image...))
	if err := errors.Join(err, f.Chmod(0o644), f.Close()); err != nil {
		return err
	}
	return os.Rename(f.Name(), filepath.Join(string(c), name))
}

// Serves returns nil if there is NVRTC, or else the cache has some kernel for arch.
func (c Cache) Serves(arch int) error {
	err := Available()
	if err == nil {
		return nil
	}
	files, _ := os.ReadDir(string(c))
	if slices.ContainsFunc(files, func(f os.DirEntry) bool { return filepath.Ext(f.Name()) == extension(arch) }) {
		return nil
	}
	return err
}

func extension(arch int) string { return fmt.Sprintf(".sm_%d", arch) }
