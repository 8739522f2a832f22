// Package spool gathers data that may outgrow memory, in temporary files that are then mapped.
package spool

import (
	"errors"
	"fmt"
	"os"

	"github.com/edsrzf/mmap-go"

	"github.com/weft/weft/internal/hostmem"
)

// Folder is where buffers go once they are large. It is not safe for concurrent use.
type Folder struct {
	Path string
	// Hold is how many bytes each buffer may keep in memory.
	Hold int

	files    []*os.File
	mappings []mmap.MMap
	memories []*[]byte // of its buffers, from hostmem
}

// Close frees the files and the memory. What its buffers returned must not be used afterwards.
func (f *Folder) Close() (err error) {
	for _, mapping := range f.mappings {
		err = errors.Join(err, mapping.Unmap())
	}
	for _, file := range f.files {
		err = errors.Join(err, file.Close())
		os.Remove(file.Name()) // for systems that do not remove an open file
	}
	for _, memory := range f.memories {
		err = errors.Join(err, hostmem.Free(*memory))
	}
	f.mappings, f.files, f.memories = nil, nil, nil
	return err
}

// create returns a file that has no name where that is possible, so that not even a crash leaves it behind.
func (f *Folder) create() (*os.File, error) {
	file, err := os.CreateTemp(f.Path, ".weft-")
	if err == nil {
		f.files = append(f.files, file)
		os.Remove(file.Name())
	}
	return file, err
}

// Buffer is a run of bytes that grows at its end. With no Folder it stays in Go's memory.
type Buffer struct {
	Folder *Folder

	file    *os.File
	spilled int
	held    []byte
	memory  *[]byte // that held lies in, if the Folder owns it
	err     error
}

// Len returns the number of bytes so far.
func (b *Buffer) Len() int { return b.spilled + len(b.held) }

// Err returns the first failure to write. Later appends are then only counted.
func (b *Buffer) Err() error { return b.err }

// Append adds data.
func (b *Buffer) Append(data []byte) {
	size := len(b.held) + len(data)
	if (b.Folder == nil || size <= b.Folder.Hold) && (size <= cap(b.held) || b.grow(len(b.held)+size)) {
		b.held = append(b.held, data...)
		return
	}
	b.flush()
	b.spill(data)
}

// grow reports whether it made room for size bytes. A folder's memory grows without a copy, and leaves no garbage.
func (b *Buffer) grow(size int) bool {
	if b.Folder == nil {
		b.held = append(make([]byte, 0, size), b.held...)
		return true
	}
	if b.memory == nil {
		b.memory = new([]byte)
		b.Folder.memories = append(b.Folder.memories, b.memory)
	}
	larger, err := hostmem.Grow(*b.memory, int64(min(size, b.Folder.Hold)))
	if err == nil {
		*b.memory, b.held = larger, larger[:len(b.held)]
	}
	return err == nil
}

// Write is Append as an io.Writer.
func (b *Buffer) Write(data []byte) (int, error) {
	b.Append(data)
	return len(data), b.err
}

// Reset empties a buffer that has not spilled, and keeps its memory.
func (b *Buffer) Reset() { b.held = b.held[:0] }

func (b *Buffer) flush() {
	b.spill(b.held)
	b.held = b.held[:0]
}

func (b *Buffer) spill(data []byte) {
	if b.spilled += len(data); b.err != nil {
		return
	}
	var err error
	if b.file == nil {
		b.file, err = b.Folder.create()
	}
	if err == nil {
		_, err = b.file.Write(data)
	}
	if err != nil {
		b.err = fmt.Errorf("cannot keep data in a temporary file: %w", err)
	}
}

// Bytes returns all that was appended, for reading only.
func (b *Buffer) Bytes() ([]byte, error) {
	if b.spilled == 0 {
		return b.held, nil
	}
	if b.flush(); b.err != nil {
		return nil, b.err
	}
	mapping, err := mmap.Map(b.file, mmap.RDONLY, 0)
	if err == nil {
		b.Folder.mappings = append(b.Folder.mappings, mapping)
	}
	return mapping, err
}
