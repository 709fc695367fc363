#!/usr/bin/env node
require("./native.js").launch();
