package sorting

import "slices"

// shortList is the length below which V8 sorts by insertion alone.
const shortList = 64

// mergeSort is stable, and ends whatever less answers. On a short list it makes
// V8's very comparisons, so that even an inconsistent comparator, such as
// (a, b) => a > b, gives Node's order. less gets the later element first.
func mergeSort[T any](list []T, less func(a, b T) bool) {
	sortWith(list, make([]T, len(list)/2), less)
}

func sortWith[T any](list, spare []T, less func(a, b T) bool) {
	if len(list) < shortList {
		insertionSort(list, less)
		return
	}
	middle := len(list) / 2
	sortWith(list[:middle], spare, less)
	sortWith(list[middle:], spare, less)
	if !less(list[middle], list[middle-1]) {
		return
	}
	left, right, out := spare[:copy(spare, list[:middle])], list[middle:], 0
	for ; len(left) > 0 && len(right) > 0; out++ {
		if less(right[0], left[0]) {
			list[out], right = right[0], right[1:]
		} else {
			list[out], left = left[0], left[1:]
		}
	}
	copy(list[out:], left)
}

// insertionSort keeps the run at the start, and inserts the rest by binary search.
func insertionSort[T any](list []T, less func(a, b T) bool) {
	if len(list) < 2 {
		return
	}
	run, descending := 2, less(list[1], list[0])
	for run < len(list) && less(list[run], list[run-1]) == descending {
		run++
	}
	if descending {
		slices.Reverse(list[:run])
	}
	for ; run < len(list); run++ {
		item, low, high := list[run], 0, run
		for low < high {
			if middle := (low + high) / 2; less(item, list[middle]) {
				high = middle
			} else {
				low = middle + 1
			}
		}
		copy(list[low+1:run+1], list[low:run])
		list[low] = item
	}
}
