# Variables of classes and modules, while they are added, removed, overtaken and moved.
class Parent
  def self.setting = @setting
  def self.known? = defined?(@setting)
end

class Child < Parent
  @@count = 1
  @setting = :child
  def count = @@count
  def self.count=(value)
    @@count = value
  end
end

module Readable
  attr_accessor :setting
end
TEXT = (+"text").extend(Readable).tap { _1.setting = :text }
MODULE = Module.new.extend(Readable).tap { _1.setting = :module }

def setting_of(object) = object.setting

def look
  [Parent.setting, Child.setting, Parent.known?, Child.known?, setting_of(MODULE), Child.new.count]
rescue StandardError => e
  [e.class, e.message]
end

def often = p(Array.new(1200) { look }.uniq)

often
p setting_of(TEXT)
Child.count = 2
Parent.instance_variable_set(:@setting, :parent)
often
100.times { |index| Child.instance_variable_set(:"@extra#{index}", index) }
GC.compact
often
Child.remove_instance_variable(:@setting)
often
Child.remove_class_variable(:@@count)
Child.class_variable_set(:@@count, 3)
often
Parent.class_variable_set(:@@count, 4)
often
