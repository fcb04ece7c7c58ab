package crypto

import (
	"strings"

	"github.com/dop251/goja"
)

// A failure is one that Node words as OpenSSL does: its code, a space and its message.
// Programs test for both.
type failure string

const (
	badDecrypt        failure = "ERR_OSSL_BAD_DECRYPT error:1C800064:Provider routines::bad decrypt"
	wrongFinalBlock   failure = "ERR_OSSL_WRONG_FINAL_BLOCK_LENGTH error:1C80006B:Provider routines::wrong final block length"
	invalidDigest     failure = "ERR_OSSL_INVALID_DIGEST error:1C80007A:Provider routines::invalid digest"
	mismatchingDomain failure = "ERR_OSSL_MISMATCHING_DOMAIN_PARAMETERS error:1C8000CB:Provider routines::mismatching domain parameters"
	failedDerivation  failure = "ERR_OSSL_FAILED_DURING_DERIVATION error:1C8000A4:Provider routines::failed during derivation"
	illegalPadding    failure = "ERR_OSSL_ILLEGAL_OR_UNSUPPORTED_PADDING_MODE error:1C8000A5:Provider routines::illegal or unsupported padding mode"
	keyTooSmall       failure = "ERR_OSSL_KEY_SIZE_TOO_SMALL error:1C8000AB:Provider routines::key size too small"
	undecodablePEM    failure = "ERR_OSSL_UNSUPPORTED error:1E08010C:DECODER routines::unsupported"
	undecodableDER    failure = "ERR_OSSL_ASN1_WRONG_TAG Failed to read asymmetric key"
	dataTooLarge      failure = "ERR_OSSL_RSA_DATA_TOO_LARGE_FOR_KEY_SIZE error:0200006E:rsa routines::data too large for key size"
	badOAEP           failure = "ERR_OSSL_RSA_OAEP_DECODING_ERROR error:02000079:rsa routines::oaep decoding error"
	badPKCS1          failure = "ERR_OSSL_RSA_PADDING_CHECK_FAILED error:02000072:rsa routines::padding check failed"
	wrongKeyType      failure = "ERR_OSSL_EVP_OPERATION_NOT_SUPPORTED_FOR_THIS_KEYTYPE error:03000096:digital envelope routines::operation not supported for this keytype"
)

func (n natives) openSSL(f failure) *goja.Object {
	code, message, _ := strings.Cut(string(f), " ")
	return n.NewError("Error", code, message)
}
