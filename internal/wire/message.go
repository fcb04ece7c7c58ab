package wire

// A Message is a pointer to one of this package's message structs.
type Message interface {
	kind() byte
	fields(*codec)
}

const (
	kindSetup byte = iota + 1
	kindHello
	kindJob
	kindAnalysis
	kindProceed
	kindOutput
	kindCall
	kindAbort
	kindReply
	kindInterrupt
	kindDone
	kindPrepare
	kindPrepared
)

func (*Setup) kind() byte     { return kindSetup }
func (*Hello) kind() byte     { return kindHello }
func (*Job) kind() byte       { return kindJob }
func (*Analysis) kind() byte  { return kindAnalysis }
func (*Proceed) kind() byte   { return kindProceed }
func (*Output) kind() byte    { return kindOutput }
func (*Call) kind() byte      { return kindCall }
func (*Abort) kind() byte     { return kindAbort }
func (*Reply) kind() byte     { return kindReply }
func (*Interrupt) kind() byte { return kindInterrupt }
func (*Done) kind() byte      { return kindDone }
func (*Prepare) kind() byte   { return kindPrepare }
func (*Prepared) kind() byte  { return kindPrepared }

// newMessage returns an empty message of the given kind, or nil if there is none.
func newMessage(kind byte) Message {
	switch kind {
	case kindSetup:
		return new(Setup)
	case kindHello:
		return new(Hello)
	case kindJob:
		return new(Job)
	case kindAnalysis:
		return new(Analysis)
	case kindProceed:
		return new(Proceed)
	case kindOutput:
		return new(Output)
	case kindCall:
		return new(Call)
	case kindAbort:
		return new(Abort)
	case kindReply:
		return new(Reply)
	case kindInterrupt:
		return new(Interrupt)
	case kindDone:
		return new(Done)
	case kindPrepare:
		return new(Prepare)
	case kindPrepared:
		return new(Prepared)
	}
	return nil
}
