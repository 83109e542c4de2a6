self.probe = typeof require == "function" ? require("fs") : typeof require;
