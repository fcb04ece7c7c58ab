//go:build !linux

package admit

// CanMeasurePressure reports whether Config.MemoryPressure works on this system.
const CanMeasurePressure = false

func systemPressure() func() (float64, bool) {
	return func() (float64, bool) { return 0, false }
}
