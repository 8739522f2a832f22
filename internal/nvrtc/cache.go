package nvrtc

import (
	"bytes"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// Cache is a folder of compiled kernels, which any number of processes may share. The empty Cache
// keeps nothing.
//
// A file is named for its source, its options, the major version of CUDA that a driver needs to load
// it, and its architecture, so a machine without NVRTC can find it. It holds a checksum and then the image.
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
func (c Cache) Compile(source string, arch int) ([]byte, error) { return c.CompileFor(0, source, arch) }

// CompileFor is Compile for a driver of the given version, such as 12040 for CUDA 12.4. It passes over
// the images and the libraries that are too new for that driver.
func (c Cache) CompileFor(driver int, source string, arch int) ([]byte, error) {
	r := requirement{arch: arch, driver: driver}
	if image, ok := c.lookUp(source, r); ok {
		return image, nil
	}
	lib, err := find(installed(), r)
	if err != nil {
		return nil, err
	}
	image, _, err := compile(lib, source, options(arch))
	if err == nil {
		c.keep(imageName(source, int(lib.major), arch), image)
	}
	return image, err
}

func (c Cache) lookUp(source string, r requirement) (image []byte, ok bool) {
	for _, major := range majors {
		if image, ok := c.read(imageName(source, major, r.arch)); ok && r.loads(major) {
			return image, true
		}
	}
	return nil, false
}

// Fill makes sure that the cache has the image of source from the installed NVRTC or, without one, from any.
// It removes nothing.
func (c Cache) Fill(source string, arch int) error {
	r := requirement{arch: arch}
	lib, err := find(installed(), r)
	if err != nil {
		if _, ok := c.lookUp(source, r); ok {
			return nil
		}
		return err
	}
	name := imageName(source, int(lib.major), arch)
	if _, ok := c.read(name); ok {
		return nil
	}
	image, _, err := compile(lib, source, options(arch))
	if err != nil {
		return err
	}
	return c.write(name, image)
}

// fileName is the part of a file's name that stands for the source and the options.
func fileName(source string, arch int) string {
	return fmt.Sprintf("%x", sha256.Sum256(fmt.Appendf(nil, "%q\n%s", options(arch), source)))
}

func imageName(source string, major, arch int) string {
	return fileName(source, arch) + extension(major, arch)
}

func extension(major, arch int) string { return fmt.Sprintf(".cuda%d.sm_%d", major, arch) }

// checksum covers the name too, so that a file copied over another is not trusted.
func checksum(name string, image []byte) []byte {
	sum := sha256.Sum256(append([]byte(name), image...))
	return sum[:]
}

func (c Cache) read(name string) (image []byte, ok bool) {
	if c == "" {
		return nil, false
	}
	path := filepath.Join(string(c), name)
	data, err := os.ReadFile(path)
	if err != nil || len(data) <= sha256.Size {
		return nil, false
	}
	markUsed(path)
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

// Serves returns nil if an NVRTC suits both the driver's version and arch, or else the cache has some
// kernel that does.
func (c Cache) Serves(driver, arch int) error {
	r := requirement{arch: arch, driver: driver}
	_, err := find(installed(), r)
	if err != nil && c.hasAny(r) {
		return nil
	}
	return err
}

func (c Cache) hasAny(r requirement) bool {
	files, _ := os.ReadDir(string(c))
	return slices.ContainsFunc(majors, func(major int) bool {
		suits := func(f os.DirEntry) bool { return strings.HasSuffix(f.Name(), extension(major, r.arch)) }
		return r.loads(major) && slices.ContainsFunc(files, suits)
	})
}
