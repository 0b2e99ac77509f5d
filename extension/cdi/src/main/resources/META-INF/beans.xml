<?xml version="1.0" encoding="UTF-8"?>
<!-- Enables CDI in a WAR that has no beans of its own. SluiceExtension registers the classes of this jar. -->
<beans xmlns="https://jakarta.ee/xml/ns/jakartaee" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
       xsi:schemaLocation="https://jakarta.ee/xml/ns/jakartaee https://jakarta.ee/xml/ns/jakartaee/beans_4_0.xsd"
       version="4.0" bean-discovery-mode="annotated">
  <scan>
    <exclude name="io.sluice.cdi.**"/>
  </scan>
</beans>
