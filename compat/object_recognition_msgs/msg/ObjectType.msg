string key
string db
