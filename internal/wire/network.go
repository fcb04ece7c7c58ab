package wire

// The bounds of a request, beyond Job.DataSize for its body. Together they fit
// in Overhead.
const (
	MaxURL        = 16 << 10
	MaxMethod     = 32
	MaxHeaders    = 256      // of a request, and of a response
	MaxHeaderSize = 64 << 10 // all names and values, likewise
)

// An HTTPHeader is one header line, as the bytes that are sent.
type HTTPHeader struct{ Name, Value string }

func httpHeaders(c *codec, headers *[]HTTPHeader) {
	list(c, headers, MaxHeaders, func(c *codec, h *HTTPHeader) {
		text(c, &h.Name)
		text(c, &h.Value)
	})
}

// RedirectMode says what a fetch does with a redirect.
type RedirectMode int

// The values of RedirectMode.
const (
	RedirectFollow RedirectMode = iota
	RedirectManual
	RedirectError
)

// FetchOp says what a Network call asks for.
type FetchOp int

// The values of FetchOp. The first two begin a request, and the others name one by its Handle.
const (
	FetchSend   FetchOp = iota // sends Body, and is answered with the response
	FetchUpload                // is answered at once; the body follows by FetchWrite
	FetchWrite                 // sends Body, of at most MaxUploadChunk; an empty one ends the upload
	FetchAwait                 // asks for the response to an upload; a Status of 0 means ask again
	FetchRead                  // asks for more of the response's body, which may be nothing yet
	FetchClose                 // gives the request up
)

// MaxUploadChunk bounds the Body of a FetchWrite.
const MaxUploadChunk = 256 << 10

// FetchRequest is the Args of a Network call.
type FetchRequest struct {
	Op     FetchOp
	Handle int // the Call.ID of the call that began the request
	// Whole says that a FetchRead is for a body that will be held whole, so that
	// DataSize bounds it and StreamSize does not.
	Whole bool

	Method, URL string
	Headers     []HTTPHeader
	Redirect    RedirectMode
	// What is too large for a frame is left out, and announced here so that the
	// host can record the refusal.
	HeadersOmitted  bool
	OmittedBodySize int64
	// Once says that Body came from a stream, so that a redirect may not send it again.
	Once bool
	// Kept says that the script's objects outlive the run, which an open body does not.
	Kept bool
}

func (m *FetchRequest) fields(c *codec) {
	number(c, &m.Op)
	number(c, &m.Handle)
	flag(c, &m.Whole)
	text(c, &m.Method)
	text(c, &m.URL)
	httpHeaders(c, &m.Headers)
	number(c, &m.Redirect)
	flag(c, &m.HeadersOmitted)
	number(c, &m.OmittedBodySize)
	flag(c, &m.Once)
	flag(c, &m.Kept)
}

// FetchResponse is the Result of a Network call, whose Body is the next part of the
// response's body.
type FetchResponse struct {
	Status     int
	StatusText string
	Headers    []HTTPHeader // in lower case, sorted by name
	Location   string       // where redirects led; empty if there were none
	// Open says that the request goes on: there is more to read, or more may be written.
	// In answer to FetchUpload, its absence says that the body must come whole, by FetchSend.
	Open bool
}

func (m *FetchResponse) fields(c *codec) {
	number(c, &m.Status)
	text(c, &m.StatusText)
	httpHeaders(c, &m.Headers)
	text(c, &m.Location)
	flag(c, &m.Open)
}
