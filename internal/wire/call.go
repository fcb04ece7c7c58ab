package wire

import "errors"

// MaxCalls is how many calls a worker may have unanswered. It keeps further
// ones to itself, so a run holds a bounded amount of the host's memory.
const MaxCalls = 17

// Service names the part of the host that a Call is for.
type Service int

// The values of Service.
const (
	Files Service = iota + 1
	Network
	Tools
	Modules // Args is a name from Job.Modules; the reply's Body is its source, or its Result HeldModule
	Sources // the files of a Project and of Config.Packages
	Stdin   // takes nothing; the reply's Body is the next bytes, and empty at the end
)

// HeldModule says that a module is the one that came in Prepare.
const HeldModule = "held"

func (s Service) String() string {
	switch s {
	case Files:
		return "file"
	case Network:
		return "network"
	case Tools:
		return "tool"
	case Stdin:
		return "stdin"
	}
	return "module"
}

// A Payload is the arguments or the result of a call.
type Payload interface{ fields(*codec) }

// Marshal encodes p.
func Marshal(p Payload) []byte {
	var c codec
	p.fields(&c)
	return c.buf
}

// Unmarshal decodes data into p, which may then alias it.
func Unmarshal(data []byte, p Payload) error {
	c := codec{decoding: true, buf: data}
	if p.fields(&c); c.bad || len(c.buf) != 0 {
		return errors.New("a malformed payload")
	}
	return nil
}

// Call is a request from the script to the host.
type Call struct {
	ID      int // counts up from 1 in a job if the Service is Recorded, and otherwise down from -1
	Service Service
	Args    []byte // encoded by Marshal
	Body    []byte
}

func (m *Call) fields(c *codec) {
	number(c, &m.ID)
	number(c, &m.Service)
	text(c, &m.Args)
	text(c, &m.Body)
}

// Abort asks the host to give up on a call. The call is still answered.
type Abort struct{ ID int }

func (m *Abort) fields(c *codec) { number(c, &m.ID) }

// A Fault is a failed call, as the script sees it.
type Fault struct {
	Code    string // such as ENOENT; empty if the call succeeded
	Message string
	Hint    string
	Denied  bool // refused by policy, or because a count is spent
}

// Reply answers the Call with the same ID.
type Reply struct {
	ID     int
	Fault  Fault
	Result []byte // encoded by Marshal
	Body   []byte
	// Suspended says that the answer will come in a later attempt.
	Suspended bool
}

func (m *Reply) fields(c *codec) {
	number(c, &m.ID)
	text(c, &m.Fault.Code)
	text(c, &m.Fault.Message)
	text(c, &m.Fault.Hint)
	flag(c, &m.Fault.Denied)
	flag(c, &m.Suspended)
	text(c, &m.Result)
	text(c, &m.Body)
}
