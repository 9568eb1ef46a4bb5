package export

type replication struct{}
