# frozen_string_literal: true

# The dependencies are on the load path, where neither Bundler nor RubyGems looks. They would fail, or activate an
# installed version beside the one on the load path.
$LOADED_FEATURES << $LOAD_PATH.resolve_feature_path("bundler/setup").last

# RubyGems activates default gems with Kernel as the receiver.
def gem(...) = equal?(Kernel) && super
