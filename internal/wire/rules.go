package wire

// The ids of the built-in rules, as in Finding.Rule. Users name them in their
// configuration, so none may change.
const (
	RuleEval                = "eval"
	RuleFunctionConstructor = "function-constructor"
	RuleProto               = "proto"
	RulePrototypeWrite      = "prototype-write"
	RuleLegacyAccessor      = "legacy-accessor"
	RuleDynamicImport       = "dynamic-import"
	RuleUnavailableModule   = "unavailable-module"
	RuleProcessBinding      = "process-binding"
	RuleNetworkAPI          = "network-api"
	RuleEndlessLoop         = "endless-loop"
	RuleUnavailableAPI      = "unavailable-api" // only for Job.Lint
)

// IsRule reports whether id names a built-in rule.
func IsRule(id string) bool {
	switch id {
	case RuleEval, RuleFunctionConstructor, RuleProto, RulePrototypeWrite, RuleLegacyAccessor,
		RuleDynamicImport, RuleUnavailableModule, RuleProcessBinding, RuleNetworkAPI, RuleEndlessLoop, RuleUnavailableAPI:
		return true
	}
	return false
}
