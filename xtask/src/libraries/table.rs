//! The libraries, and the tests of theirs that are excluded.

#[derive(Clone, Copy)]
pub enum Framework {
    Minitest,
    RSpec,
    TestUnit,
}

impl Framework {
    /// The prefix of its runner in xtask/libraries.
    pub fn get_name(self) -> &'static str {
        match self {
            Self::Minitest => "minitest",
            Self::RSpec => "rspec",
            Self::TestUnit => "test_unit",
        }
    }

    pub fn get_packages(self) -> &'static [&'static str] {
        match self {
            // The suites need Minitest 5, and Ruby bundles 6.
            Self::Minitest => &["ruby-minitest"],
            Self::RSpec => &[
                "ruby-rspec",
                "ruby-rspec-core",
                "ruby-rspec-expectations",
                "ruby-rspec-mocks",
                "ruby-rspec-support",
                "ruby-diff-lcs",
            ],
            Self::TestUnit => &[],
        }
    }
}

pub struct Library {
    pub name: &'static str,
    pub source_package: &'static str,
    /// The gem's directory in a source package of several gems, whose `lib` directories are then all on the load path.
    pub directory: &'static str,
    pub framework: Framework,
    /// Groups of binary packages, including the indirect dependencies that the tests load.
    pub dependencies: &'static [&'static [&'static str]],
    /// Globs for the files to load, in order.
    pub files: &'static [&'static str],
    /// Globs, each with the reason.
    pub excluded_files: &'static [(&'static str, &'static str)],
    /// Regexps, each with the reason. They match Minitest's `Class#name`, test-unit's `name(Class)` or RSpec's full
    /// description.
    pub excluded_tests: &'static [(&'static str, &'static str)],
    pub environment: &'static [(&'static str, &'static str)],
}

/// A dependency with a C extension.
pub struct Extension {
    /// The source package.
    pub package: &'static str,
    /// The directory of `extconf.rb`.
    pub directory: &'static str,
    /// The arguments of `extconf.rb`.
    pub arguments: &'static [&'static str],
    /// The path under `lib`.
    pub shared_object: &'static str,
    /// What must be installed to compile it.
    pub system_packages: &'static str,
}

pub const EXTENSIONS: &[Extension] = &[
    Extension {
        package: "ruby-msgpack",
        directory: "ext/msgpack",
        arguments: &[],
        shared_object: "msgpack/msgpack.so",
        system_packages: "libc6-dev",
    },
    Extension {
        package: "ruby-nokogiri",
        directory: "ext/nokogiri",
        arguments: &["--use-system-libraries"],
        shared_object: "nokogiri/nokogiri.so",
        system_packages: "pkg-config, libxml2-dev and libxslt1-dev",
    },
    Extension {
        package: "ruby-sqlite3",
        directory: "ext/sqlite3",
        arguments: &["--enable-system-libraries"],
        shared_object: "sqlite3/sqlite3_native.so",
        system_packages: "pkg-config and libsqlite3-dev",
    },
];

const MINITEST: Library = Library {
    name: "",
    source_package: "",
    directory: "",
    framework: Framework::Minitest,
    dependencies: &[],
    files: &["test/**/*_test.rb"],
    excluded_files: &[],
    excluded_tests: &[],
    environment: &[],
};
const RSPEC: Library = Library { framework: Framework::RSpec, files: &["spec/**/*_spec.rb"], ..MINITEST };

const ACTIVE_SUPPORT: &[&str] =
    &["ruby-builder", "ruby-concurrent", "ruby-connection-pool", "ruby-i18n", "ruby-tzinfo", "ruby-zeitwerk"];
const ACTION_VIEW: &[&str] = &[
    "ruby-crass",
    "ruby-erubi",
    "ruby-loofah",
    "ruby-nokogiri",
    "ruby-rack",
    "ruby-rack-session",
    "ruby-rack-test",
    "ruby-rails-dom-testing",
    "ruby-rails-html-sanitizer",
    "ruby-useragent",
];

const NETWORK: &str = "opens sockets or resolves names";
const CHILD_PROCESSES: &str = "runs in child processes, which do not load Tancho";
const TIMING: &str = "depends on timing";
const GC: &str = "expects the conservative GC to free an object";
const ALLOCATIONS: &str = "counts allocations";
const RACTOR: &str = "starts a Ractor, which stops compilation";

/// The slowest come first, so that the jobs finish together.
pub const LIBRARIES: &[Library] = &[
    Library {
        name: "activerecord",
        source_package: "rails",
        directory: "activerecord",
        dependencies: &[ACTIVE_SUPPORT, &["ruby-sqlite3"]],
        files: &[
            "test/cases/arel/**/*_test.rb",
            "test/cases/{relation,scoping,validations}/*_test.rb",
            "test/cases/associations/{belongs_to_associations,eager,has_many_associations}_test.rb",
            "test/cases/{attribute_methods,calculations,callbacks,dirty,enum,finder,persistence,relations}_test.rb",
        ],
        excluded_files: &[("test/cases/relation/load_async_test.rb", TIMING)],
        environment: &[("ARCONN", "sqlite3_mem")],
        ..MINITEST
    },
    Library {
        name: "activesupport",
        source_package: "rails",
        directory: "activesupport",
        dependencies: &[ACTIVE_SUPPORT, &["ruby-msgpack", "ruby-nokogiri", "ruby-rack"]],
        excluded_files: &[
            ("test/cache/{stores/{mem_cache,redis_cache}_store,cache_store_setting}_test.rb", NETWORK),
            ("test/{evented_file_update_checker,file_update_checker,share_lock}_test.rb", TIMING),
        ],
        excluded_tests: &[
            ("test_(ttl_isnt_updated|publish_event_preserve_units|time_helper_freeze_time(_with_block)?)$", TIMING),
            ("with_backend_should_be_thread-safe", TIMING),
            ("descendants_with_garbage_collected_classes", GC),
            ("#test_(event_attributes|subscribe_events|subscribe_via_top_level_api)$", ALLOCATIONS),
        ],
        ..MINITEST
    },
    Library {
        name: "actionview",
        source_package: "rails",
        directory: "actionview",
        dependencies: &[ACTIVE_SUPPORT, ACTION_VIEW],
        files: &["test/{actionpack,template}/**/*_test.rb"],
        excluded_files: &[("test/template/test_case_test.rb", "needs Capybara")],
        ..MINITEST
    },
    Library {
        name: "mail",
        source_package: "ruby-mail",
        dependencies: &[&["ruby-mini-mime"]],
        excluded_files: &[("spec/mail/{network/**/*,network_spec.rb}", "tests the network clients and sendmail")],
        ..RSPEC
    },
    Library {
        name: "rspec-core",
        source_package: "ruby-rspec",
        directory: "rspec-core",
        dependencies: &[&["coderay", "ruby-aruba", "ruby-childprocess", "ruby-contracts", "ruby-thread-order"]],
        excluded_files: &[
            ("spec/rspec/core/{bisect/*,{drb,invocations,runner}_spec.rb}", NETWORK),
            ("spec/{integration/*,rspec/core_spec.rb,rspec/core/rake_task_spec.rb}", CHILD_PROCESSES),
        ],
        excluded_tests: &[("releases references to the examples", GC), ("ranks the example groups", TIMING)],
        ..RSPEC
    },
    Library {
        name: "rspec-expectations",
        source_package: "ruby-rspec",
        directory: "rspec-expectations",
        excluded_tests: &[("library wide checks", CHILD_PROCESSES), ("in a reasonable amount of time", TIMING)],
        ..RSPEC
    },
    Library {
        name: "rspec-mocks",
        source_package: "ruby-rspec",
        directory: "rspec-mocks",
        excluded_files: &[("spec/integration/*", CHILD_PROCESSES)],
        excluded_tests: &[("library wide checks", CHILD_PROCESSES)],
        ..RSPEC
    },
    Library {
        name: "concurrent-ruby",
        source_package: "ruby-concurrent",
        // The binary package puts lib/concurrent-ruby on the load path.
        dependencies: &[&["ruby-concurrent", "ruby-timecop"]],
        // The specs of promises, executors and locks synchronize by sleeping.
        files: &[
            "spec/concurrent/{array,atom,hash,map,maybe,set,tvar,*_struct}_spec.rb",
            "spec/concurrent/collection/*_spec.rb",
        ],
        excluded_tests: &[("Map .*atomicity", TIMING)],
        ..RSPEC
    },
    Library {
        name: "rack",
        source_package: "ruby-rack",
        dependencies: &[&["ruby-minitest-global-expectations"]],
        files: &["test/spec_*.rb"],
        excluded_tests: &[("not hang on escaping long strings", TIMING)],
        ..MINITEST
    },
    Library {
        name: "sequel",
        source_package: "ruby-sequel",
        dependencies: &[&["ruby-minitest-global-expectations", "ruby-minitest-hooks"]],
        files: &["spec/model/*_spec.rb"],
        ..MINITEST
    },
    Library {
        name: "kramdown",
        source_package: "ruby-kramdown",
        dependencies: &[&["ruby-rouge", "ruby-stringex"]],
        files: &["test/test_*.rb"],
        ..MINITEST
    },
    Library { name: "text", source_package: "ruby-text", framework: Framework::TestUnit, ..MINITEST },
    Library {
        name: "addressable",
        source_package: "ruby-addressable",
        // Debian's patches make the specs load the binary package.
        dependencies: &[&["ruby-addressable", "ruby-public-suffix", "ruby-rspec-its"]],
        excluded_files: &[("spec/addressable/net_http_compat_spec.rb", NETWORK)],
        excluded_tests: &[("in a reasonable time", TIMING), ("non-main `Ractor`", RACTOR)],
        ..RSPEC
    },
    Library {
        name: "activemodel",
        source_package: "rails",
        directory: "activemodel",
        dependencies: &[ACTIVE_SUPPORT],
        excluded_files: &[
            ("test/cases/secure_password_test.rb", "needs bcrypt's C extension"),
            ("test/cases/railtie_test.rb", "needs all of Rails"),
        ],
        ..MINITEST
    },
    Library { name: "chunky_png", source_package: "ruby-chunky-png", ..RSPEC },
    Library {
        name: "parslet",
        source_package: "ruby-parslet",
        dependencies: &[&["ruby-ae", "ruby-ansi", "ruby-flexmock"]],
        excluded_files: &[("spec/acceptance/examples_spec.rb", CHILD_PROCESSES)],
        excluded_tests: &[("should not loop infinitely", TIMING)],
        ..RSPEC
    },
    Library {
        name: "i18n",
        source_package: "ruby-i18n",
        dependencies: &[&["ruby-concurrent", "ruby-mocha", "ruby-test-declarative"]],
        ..MINITEST
    },
    Library {
        name: "liquid",
        source_package: "ruby-liquid",
        excluded_tests: &[
            ("test_warnings_is_not_exponential_time", TIMING),
            ("test_does_not_permanently_add_filters_to_symbol_table", GC),
        ],
        ..MINITEST
    },
    Library { name: "mustache", source_package: "ruby-mustache", ..MINITEST },
];
