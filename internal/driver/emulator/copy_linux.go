package emulator

import "github.com/weft/weft/internal/driver"

func (d *device) Copy(dst, src driver.Ptr, size int64, s driver.Stream) error {
	return d.queue("Copy", s, func() *driver.Error {
		from, err := d.find(src, size, false)
		if err != nil {
			return err
		}
		to, err := d.find(dst, size, false)
		copy(to, from)
		return err
	})
}
