#!/usr/bin/env node
require("./native.js").launch("pi-persist");
