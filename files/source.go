package files

import (
	"bytes"
	"errors"
	"io"
	"os"
	"slices"

	"github.com/edsrzf/mmap-go"

	"github.com/weft/weft/internal/spool"
)

// Stdin is the path that stands for standard input.
const Stdin = "-"

// A source is the bytes of one file. Text and Parquet are read from it a piece at a time, so that only those
// pieces take memory. Formats whose arrays can be used where they lie map all of it.
type source struct {
	data        *io.SectionReader
	compression *compression // of data, or nil

	file    *os.File // nil unless data reads it
	mapping mmap.MMap
	held    []byte // what data reads, if that is in memory
	spool   *spool.Folder
}

func newSource(data *io.SectionReader, options Options) *source {
	return &source{data: data, compression: compressionOf(data), spool: options.newSpool()}
}

// openSource opens a file. A pipe is read to its end, since a file is read more than once.
func openSource(path string, options Options) (s *source, err error) {
	file := os.Stdin
	if path != Stdin {
		if file, err = os.Open(path); err != nil {
			return nil, err
		}
		if info, err := file.Stat(); err == nil && info.Mode().IsRegular() {
			s = newSource(io.NewSectionReader(file, 0, info.Size()), options)
			s.file = file
			return s, nil
		}
		defer file.Close()
	}
	s = &source{spool: options.newSpool()}
	if err := s.hold(file); err != nil {
		return nil, errors.Join(err, s.close())
	}
	s.compression = compressionOf(s.data)
	return s, nil
}

// hold makes all that r has the data.
func (s *source) hold(r io.Reader) (err error) {
	buffer := spool.Buffer{Folder: s.spool}
	if _, err = io.Copy(&buffer, r); err == nil {
		s.held, err = buffer.Bytes()
	}
	s.data = io.NewSectionReader(bytes.NewReader(s.held), 0, int64(len(s.held)))
	return err
}

// stream returns a new reader of the bytes, decompressed.
func (s *source) stream() (io.Reader, error) {
	r := io.NewSectionReader(s.data, 0, s.data.Size())
	if s.compression == nil {
		return r, nil
	}
	return s.compression.reader(r)
}

// unpack replaces compressed data with what it holds.
func (s *source) unpack() error {
	if s.compression == nil {
		return nil
	}
	r, err := s.stream()
	if err != nil {
		return err
	}
	s.compression = nil
	return s.hold(r)
}

// bytes returns all the bytes, decompressed, and mapped if they can be.
func (s *source) bytes() (_ []byte, err error) {
	if err := s.unpack(); err != nil || s.held != nil {
		return slices.Clip(s.held), err
	}
	if s.file != nil && s.data.Size() > 0 {
		if s.mapping, err = mmap.Map(s.file, mmap.RDONLY, 0); err == nil {
			return slices.Clip(s.mapping), nil
		}
	}
	err = s.hold(s.data)
	return slices.Clip(s.held), err
}

func (s *source) isInMemory() bool { return s.mapping != nil || s.held != nil }

func (s *source) close() (err error) {
	if s.mapping != nil {
		err = s.mapping.Unmap()
	}
	if s.file != nil {
		err = errors.Join(err, s.file.Close())
	}
	return errors.Join(err, s.spool.Close())
}
