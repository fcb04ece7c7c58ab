package wire

// A Message is a pointer to one of this package's message structs.
type Message interface {
	Payload
	kind() byte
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
	kindTape
	kindAttachment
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
func (*Tape) kind() byte      { return kindTape }

func (*Attachment) kind() byte { return kindAttachment }

// messages makes an empty message of each kind, and is nil for any other byte.
var messages = [256]func() Message{
	kindSetup:     func() Message { return new(Setup) },
	kindHello:     func() Message { return new(Hello) },
	kindJob:       func() Message { return new(Job) },
	kindAnalysis:  func() Message { return new(Analysis) },
	kindProceed:   func() Message { return new(Proceed) },
	kindOutput:    func() Message { return new(Output) },
	kindCall:      func() Message { return new(Call) },
	kindAbort:     func() Message { return new(Abort) },
	kindReply:     func() Message { return new(Reply) },
	kindInterrupt: func() Message { return new(Interrupt) },
	kindDone:      func() Message { return new(Done) },
	kindPrepare:   func() Message { return new(Prepare) },
	kindPrepared:  func() Message { return new(Prepared) },
	kindTape:      func() Message { return new(Tape) },

	kindAttachment: func() Message { return new(Attachment) },
}
