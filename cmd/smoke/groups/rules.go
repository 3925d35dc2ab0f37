package groups

import "cdpgateway/cmd/smoke/suite"

func parameterRules() *suite.Group { return &suite.Group{Name: "parameter-rules"} }
