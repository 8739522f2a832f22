package emulator

import (
	"time"

	"github.com/weft/weft/internal/driver"
)

func (d *device) NewStream() (driver.Stream, error) { return create(d, "NewStream", d.streams, true) }

func (d *device) DestroyStream(s driver.Stream) error {
	return destroy(d, "DestroyStream", d.streams, s)
}

// Sync has nothing to wait for: work runs when it is queued.
func (d *device) Sync(s driver.Stream) error {
	return d.queue("Sync", s, func() *driver.Error { return nil })
}

func (d *device) Idle(s driver.Stream) (bool, error) {
	err := d.Sync(s)
	return err == nil, err
}

func (d *device) NewEvent() (driver.Event, error) {
	return create(d, "NewEvent", d.events, time.Time{})
}

func (d *device) DestroyEvent(e driver.Event) error { return destroy(d, "DestroyEvent", d.events, e) }

func (d *device) Record(e driver.Event, s driver.Stream) error {
	return d.queue("Record", s, func() *driver.Error {
		if err := d.checkEvent(e); err != nil {
			return err
		}
		d.events[e] = time.Now()
		return nil
	})
}

func (d *device) After(s driver.Stream, e driver.Event) error {
	return d.queue("After", s, func() *driver.Error { return d.checkEvent(e) })
}

func (d *device) Elapsed(start, end driver.Event) (time.Duration, error) {
	var elapsed time.Duration
	err := d.do("Elapsed", func() *driver.Error {
		if d.events[start].IsZero() || d.events[end].IsZero() {
			return invalid("an event was never recorded")
		}
		elapsed = d.events[end].Sub(d.events[start])
		return nil
	})
	return elapsed, err
}

func (d *device) checkEvent(e driver.Event) *driver.Error {
	if _, ok := d.events[e]; !ok {
		return invalid("no such event")
	}
	return nil
}
