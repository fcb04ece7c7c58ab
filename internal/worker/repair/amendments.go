package repair

import (
	"github.com/dop251/goja"
	"github.com/dop251/goja/unistring"

	"github.com/sandbox/sandbox/internal/worker/realm"
	"github.com/sandbox/sandbox/internal/worker/repair/peek"
)

type members = map[unistring.String]peek.Amendment

// These are the engine's functions that are changed in place, each when a realm first makes it.
var (
	arrayMethods = peek.Amendments{Members: members{
		"pop": countPop, "shift": peek.Wrap(shift), "unshift": peek.Wrap(unshift), "splice": peek.Wrap(splice),
		"includes": peek.Wrap(includes), "reverse": recountThis, "toReversed": recountThis, "toSpliced": recountThis, "with": recountThis,
		"join": peek.Wrap(join), "concat": peek.Wrap(concatLists), "sort": recountThis, "toSorted": recountThis,
		"find": callbackAt(0), "findIndex": callbackAt(0), "findLast": callbackAt(0), "findLastIndex": callbackAt(0),
	}}
	stringMethods = peek.Amendments{Members: members{
		"slice": cut(sliceBounds), "substring": cut(substringBounds), "substr": cut(substrBounds),
		"trim": cut(trimBounds(true, true)), "trimStart": cut(trimBounds(true, false)), "trimEnd": cut(trimBounds(false, true)),
		"trimLeft": cut(trimBounds(true, false)), "trimRight": cut(trimBounds(false, true)),
		"at": character, "charAt": character, "charCodeAt": search, "codePointAt": search,
		"indexOf": search, "lastIndexOf": search, "includes": search, "startsWith": search, "endsWith": search,

		"repeat": peek.Wrap(repeat), "padStart": roomToPad, "padEnd": roomToPad, "concat": peek.Wrap(concat), "split": peek.Wrap(split),
	}}
	functionMethods   = peek.Amendments{Members: members{"apply": recountArguments}}
	typedArrayMethods = peek.Amendments{Members: members{"copyWithin": peek.Wrap(copyWithin)}}
	arrayFunctions    = peek.Amendments{Members: members{"from": callbackAt(1)}}
	typedFunctions    = peek.Amendments{Members: members{"from": callbackAt(1)}}
	objectFunctions   = peek.Amendments{Members: members{
		"keys": ordered, "values": ordered, "entries": ordered, "assign": ordered, "freeze": ordered, "seal": ordered,
		"getOwnPropertyNames": ordered, "getOwnPropertyDescriptors": describeAll,
	}}
	reflectFunctions = peek.Amendments{Members: members{
		"apply": recountArguments, "construct": recountArguments, "ownKeys": ordered, "deleteProperty": peek.Wrap(deleteProperty),
	}}
	engineGlobals = peek.Amendments{Members: members{
		"Array": arrayFunctions.Apply, "Object": objectFunctions.Apply, "Reflect": reflectFunctions.Apply, "Promise": amendPromise,
		"BigInt": requireArgument, "Set": recountItems, "ArrayBuffer": roomFor(1),
		"WeakMap": weakCollection(peek.WeakMap, "set"), "WeakSet": amendWeakSet,
		"Int8Array": typedArray(1), "Uint8Array": typedArray(1), "Uint8ClampedArray": typedArray(1),
		"Int16Array": typedArray(2), "Uint16Array": typedArray(2), "Float16Array": typedArray(2),
		"Int32Array": typedArray(4), "Uint32Array": typedArray(4), "Float32Array": typedArray(4),
		"BigInt64Array": typedArray(8), "BigUint64Array": typedArray(8), "Float64Array": typedArray(8),
	}}
)

func amendEngine(r *realm.Realm) {
	engineGlobals.Apply(r.VM, r.EngineGlobal())
	arrayMethods.Apply(r.VM, r.VM.NewArray().Prototype())
	stringMethods.Apply(r.VM, r.VM.ToValue("").ToObject(r.VM).Prototype())
	functionMethods.Apply(r.VM, r.Standard("Error").Prototype()) // every realm makes Error, and few make Function
}

func amendPromise(vm *goja.Runtime, promise *goja.Object) {
	amendResolve(vm, promise)
	amendCombinators(vm, promise)
}

func typedArray(elementSize int64) peek.Amendment {
	return func(vm *goja.Runtime, constructor *goja.Object) {
		roomFor(elementSize)(vm, constructor)
		if shared := constructor.Get("prototype").(*goja.Object).Prototype(); shared != nil {
			typedArrayMethods.Apply(vm, shared)
		}
		if shared := constructor.Prototype(); shared != nil {
			typedFunctions.Apply(vm, shared)
		}
	}
}

// before returns an Amendment that shows each call to see first.
func before(see func(goja.FunctionCall)) peek.Amendment {
	return peek.Wrap(func(_ *goja.Runtime, engine realm.Native) realm.Native {
		return func(call goja.FunctionCall) goja.Value {
			see(call)
			return engine(call)
		}
	})
}

// position reads an argument that counts from the end if it is negative.
func position(v goja.Value, length, absent int) int {
	if goja.IsUndefined(v) {
		return absent
	}
	i := v.ToInteger()
	if i < 0 {
		i += int64(length)
	}
	return within(i, length)
}

func within(i int64, length int) int { return int(min(max(i, 0), int64(length))) }
