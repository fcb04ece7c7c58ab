package inspect

import "github.com/dop251/goja"

// A style is a kind of text that may get a colour. Its value is the name that options.stylize knows it by.
type style string

const (
	styleBigInt    style = "bigint"
	styleBoolean   style = "boolean"
	styleDate      style = "date"
	styleModule    style = "module"
	styleName      style = "name"
	styleNull      style = "null"
	styleNumber    style = "number"
	styleRegExp    style = "regexp"
	styleSpecial   style = "special"
	styleString    style = "string"
	styleSymbol    style = "symbol"
	styleUndefined style = "undefined"
)

func (p *printer) paint(text string, s style) string {
	switch {
	case p.Colors:
		return colorize(text, s)
	case p.stylize != nil && s != "":
		return p.r.Call(p.stylize, goja.Undefined(), p.r.VM.ToValue(text), p.r.VM.ToValue(string(s))).String()
	}
	return text
}

func (p *printer) dim(text string) string {
	if p.Colors {
		return "\x1b[2m" + text + "\x1b[22m"
	}
	return text
}

func colorize(text string, s style) string {
	on, off := "", "39"
	switch s {
	case styleRegExp:
		on = "31"
	case styleString, styleSymbol:
		on = "32"
	case styleBigInt, styleBoolean, styleNumber:
		on = "33"
	case styleDate:
		on = "35"
	case styleSpecial:
		on = "36"
	case styleUndefined:
		on = "90"
	case styleNull:
		on, off = "1", "22"
	case styleModule:
		on, off = "4", "24"
	default:
		return text
	}
	return "\x1b[" + on + "m" + text + "\x1b[" + off + "m"
}
