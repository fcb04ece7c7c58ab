//go:build !linux

package admit

// systemPressure is nil, so Config.MemoryPressure has no effect on this system.
var systemPressure func() (float64, bool)
