// Package hostmem allocates the host's memory in a way that can fail. Go's own allocator ends the
// process instead, or leaves that to the system once the pages are touched.
package hostmem
